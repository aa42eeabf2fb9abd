import { readFileSync } from 'node:fs';
import { PRIORITIES, PRIORITY_TABLE } from '../../nodes/ThreatIntel/findings/priorityTable';
import { outputsOf } from '../support/findings';

const PAGE = readFileSync('docs/findings.md', 'utf8');
const blocks = (language) =>
	[...PAGE.matchAll(/^```(\w+)\n([^]*?)\n```/gm)].flatMap(([, name, text]) =>
		name === language ? text : [],
	);

test('the page shows the priority table that the code uses', () => {
	const rows = Object.values(PRIORITY_TABLE).map((rule) => {
		const cells = PRIORITIES.map((priority) =>
			[
				...(rule[priority] ?? []).map((trait) => `\`${trait}\``),
				...(rule.rest[0] === priority ? ['the rest'] : []),
			].join(', '),
		);
		return `| ${[rule.noun[0].toUpperCase() + rule.noun.slice(1), ...cells].join(' | ')} |`.replace(
			/ +/g,
			' ',
		);
	});
	expect(PAGE).toContain(`|---|\n${rows.join('\n')}\n\n`);
});

const LOGINS = [
	['test.clerk@example.com', 'vpn', { cookies: [{ name: 'session', value: '4f9c2e7a1b6d0c33' }] }],
	['test.clerk@example.com', 'wiki'],
	['test.clerk@mail.example', 'shop'],
].map(([email, host, more], index) => ({
	id: 7001 + index,
	email,
	password: `Marked-Secret-${index}`,
	url: `https://${host}.example.com/login`,
	source: 'Stealer log',
	computer_name: 'LT-FINANCE-07',
	malware_family: 'Lumma',
	infected_at: '2026-06-13T21:04:00Z',
	created_at: '2026-06-15T08:30:00Z',
	...more,
}));

test('the finding and the group on the page are what the node gives', () => {
	const options = { context: { watchlists: [{ id: '1', name: 'Corporate' }] } };
	const [finding] = outputsOf('credential', LOGINS, options);
	const [group] = outputsOf('credential', LOGINS, { ...options, output: 'group' });
	expect(blocks('json').map((text) => JSON.parse(text))).toEqual([
		{ ...finding, description: '…', record: '…' },
	]);
	expect(Object.keys(group).filter((name) => !PAGE.includes(`\`${name}\``))).toEqual([]);
	expect(blocks('text')).toEqual([group.description]);
});
