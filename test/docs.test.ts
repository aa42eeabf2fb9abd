import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { useSandbox } from './support/service';

const CHECKOUT = resolve(__dirname, '..');
const TOP_PAGES = ['README.md', 'CHANGELOG.md'];
const PAGES = readdirSync(join(CHECKOUT, 'docs')).flatMap((file) =>
	file.endsWith('.md') ? `docs/${file}` : [],
);

const service = useSandbox();
const read = (page) => readFileSync(resolve(CHECKOUT, page), 'utf8');
const anchorsOf = (page) =>
	read(page)
		.match(/(?<=^#+ ).+/gm)
		.map((heading) =>
			heading
				.toLowerCase()
				.replace(/[^\w -]/g, '')
				.replaceAll(' ', '-'),
		);

test.each([...TOP_PAGES, ...PAGES])('each link in %s leads to a file and a heading', (page) => {
	const broken = (read(page).match(/(?<=\]\()(?!https?:)[^)\s]+(?=\))/g) ?? []).filter((link) => {
		const [path, anchor] = link.split('#');
		const file = resolve(CHECKOUT, path ? join(dirname(page), path) : page);
		return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
	});
	expect(broken).toEqual([]);
});

test("the README's table lists every page", () => {
	expect(
		read('README.md')
			.match(/(?<=^\| .*\]\()[^)]+/gm)
			.sort(),
	).toEqual(PAGES);
});

test("the first workflow's sample is what the sandbox gives", async () => {
	const [{ title, description }] = await service
		.publish({ events: ['credential'] }, { typeVersion: 3 })
		.poll('manual');
	const undated = (text) => text.replace(/\d{4}-\d\d-\d\d \(.*\)/g, 'a date');
	const [sample] = /(?<=```text\n).*?(?=\n```)/s.exec(read('docs/first-workflow.md'));
	expect(undated(sample)).toBe(undated(`${title}\n\n${description}`));
});
