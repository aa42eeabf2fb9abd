import { CREDENTIAL_SHAPES } from '../../dev/sandbox/shapes';
import { startSandbox } from '../../dev/sandbox';
import { infectLaptop, oldPasswords } from '../../dev/sandbox/scenes';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { outputOf } from '../support/findings';

let sandbox;

beforeAll(async () => {
	sandbox = await startSandbox({ pageSize: 1000 });
	infectLaptop(sandbox);
	oldPasswords(sandbox, 4).comeRound();
});
afterAll(() => sandbox.close());

async function served(credentialShape) {
	Object.assign(sandbox.settings, { credentialShape });
	const reply = await fetch(`${sandbox.url}/api/v1/dataleaks/credentials?domain=example.com`, {
		headers: { authorization: `Bearer ${sandbox.apiKey}` },
	});
	return (await reply.json()).data;
}

function factsOf(record) {
	const { details, signals, subject, priority, group, observedAt } = outputOf('credential', record, {});
	const toTheSecond = (time) => time?.slice(0, 19);
	return {
		...details,
		leakedAt: toTheSecond(details.leakedAt),
		observedAt: toTheSecond(observedAt),
		signals,
		subject,
		priority,
		group,
	};
}

const keyOf = (record) => new ParsedRecord('credential', record).key;

test.each(CREDENTIAL_SHAPES.slice(1))(
	'the %s shape gives the same findings as the flat one',
	async (shape) => {
		const [flat, shaped, later] = [await served('flat'), await served(shape), await served(shape)];
		expect(flat.length).toBeGreaterThan(48);
		expect(shaped[0]).not.toHaveProperty('email');
		expect(shaped.map(factsOf)).toEqual(flat.map(factsOf));
		expect(new Set([...shaped, ...later].map(keyOf)).size).toBe(flat.length);

		const secrets = flat.flatMap(({ password, cookies = [] }) => [
			password,
			...cookies.map(({ value }) => value),
		]);
		const shown = JSON.stringify(shaped.map((record) => outputOf('credential', record)));
		expect(secrets.filter((secret) => shown.includes(secret))).toEqual([]);
	},
);
