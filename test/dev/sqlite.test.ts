import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { removeFolder, temporaryFolder } from '../../dev/n8n/cleanup';

// Node.js 20 runs these on the shim, and later ones on the real module, so that the two are held to the same.
const UNIQUE_VIOLATION = { code: 'ERR_SQLITE_ERROR', errcode: 2067 };

let folder;
let database;

beforeEach(() => {
	folder = temporaryFolder('sqlite');
	database = new DatabaseSync(join(folder, 'test.sqlite'));
	database.exec('CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT UNIQUE)');
});
afterEach(() => {
	database.close();
	removeFolder(folder);
});

test('it writes and reads rows', () => {
	const insert = database.prepare('INSERT INTO notes (text) VALUES (?)');
	expect(insert.run(null)).toEqual({ changes: 1, lastInsertRowid: 1 });
	expect(insert.all('second')).toEqual([]);
	expect(insert.columns()).toEqual([]);
	const select = database.prepare('SELECT * FROM notes WHERE id >= ?');
	expect(select.get(2)).toEqual({ id: 2, text: 'second' });
	expect(select.get(3)).toBeUndefined();
	expect([...select.iterate(1)]).toHaveLength(2);
});

test.each([
	['run', ''],
	['all', ''],
	['all', 'RETURNING id'],
	['run', 'RETURNING id'],
])('a broken constraint fails %s %s', (method, returning) => {
	const insert = database.prepare(`INSERT INTO notes (text) VALUES (?) ${returning}`);
	insert[method]('same');
	expect(() => insert[method]('same')).toThrow(expect.objectContaining(UNIQUE_VIOLATION));
	insert[method]('other');
	expect(database.prepare('SELECT count(*) AS count FROM notes').get()).toEqual({ count: 2 });
});

test('a value that SQLite has no type for is refused', () => {
	expect(() => database.prepare('SELECT ?, ?').all(1, undefined)).toThrow('parameter 2');
});

test('a file that is opened to be read is not changed', () => {
	const reader = new DatabaseSync(join(folder, 'test.sqlite'), { readOnly: true });
	expect(() => reader.exec("INSERT INTO notes (text) VALUES ('x')")).toThrow('readonly');
	reader.close();
});
