// A script that opens the built-in database imports this file first, so that it runs on Node.js 20 too.
import Module, { isBuiltin } from 'node:module';
import * as shim from './shim';

if (!isBuiltin('node:sqlite')) {
	const { require: original } = Module.prototype;
	Module.prototype.require = function (this: Module, name: string): unknown {
		return name === 'node:sqlite' ? shim : original.call(this, name);
	};
}
