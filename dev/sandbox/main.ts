import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { leakOneOfEach, RANSOMWARE_ROUTES, seeded, startSandbox } from './index';
import { scenesOf, type Scene } from './scenes';
import { CREDENTIAL_SHAPES } from './shapes';

async function playOnEnter(scenes: Scene[]): Promise<void> {
	const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
	for (const { story, play } of scenes) {
		console.log(`Press Enter to play: ${story}`);
		if ((await lines.next()).done) return;
		play();
	}
	console.log('That was the last scene. Ctrl-C stops the sandbox.');
}

async function main(): Promise<void> {
	const { values } = parseArgs({
		options: {
			host: { type: 'string' },
			port: { type: 'string', default: '4010' },
			'leak-seconds': { type: 'string', default: '60' },
			scenes: { type: 'boolean' },
			shape: { type: 'string', default: 'flat' },
		},
	});
	const leakSeconds = Number(values['leak-seconds']);
	if (!(leakSeconds >= 0)) throw new Error('--leak-seconds takes a number of seconds, or 0 for no new leaks');

	const credentialShape = CREDENTIAL_SHAPES.find((shape) => shape === values.shape);
	if (!credentialShape) throw new Error(`--shape takes one of: ${CREDENTIAL_SHAPES.join(', ')}`);

	const sandbox = await startSandbox({ host: values.host, port: Number(values.port), credentialShape });
	console.log(`Base URL  ${sandbox.url}`);
	console.log(`API key   ${sandbox.apiKey}`);
	console.log(`Watching  ${[...seeded.domains, ...seeded.bins, seeded.executiveEmail].join(', ')}`);
	console.log(`Ransomware Route  ${RANSOMWARE_ROUTES.flat}`);
	sandbox.records.addMany('ransomware', 'example-locker', 5);
	sandbox.records.add('ransomware', 'example-locker', { victim: 'Example Corp', website: seeded.domains[0] });
	if (values.scenes) return await playOnEnter(Object.values(scenesOf(sandbox)));
	if (leakSeconds === 0) return;

	console.log(`A new credential, card and vulnerability appear every ${leakSeconds} s. Ctrl-C stops it.`);
	setInterval(() => leakOneOfEach(sandbox), leakSeconds * 1000);
}

main().catch((error: NodeJS.ErrnoException) => {
	const cure = error.syscall ? ' Give --host an address of this machine, and --port a free port.' : '';
	console.error(`The sandbox could not start: ${error.message}.${cure}`);
	process.exitCode = 1;
});
