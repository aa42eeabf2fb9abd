import { randomBytes } from 'node:crypto';
import { startSandbox } from '../../dev/sandbox';
import { SeenSet, sizeOf, withChecksum } from '../../nodes/ThreatIntel/trigger/state/seenSet';
import { passMinutes, useSandbox } from '../support/service';

const service = useSandbox();
const add = (kind, overrides = {}) =>
	service.sandbox.records.add(kind, kind === 'card' ? '411111' : 'example.com', {
		created_at: '2020-01-01',
		...overrides,
	});

async function baselined(parameters = {}) {
	const trigger = service.publish(parameters);
	await trigger.drain();
	return trigger;
}

test('it holds no leaked or watched value, and at most 24 bytes a record', async () => {
	service.sandbox.records.addMany('vulnerability', 'example.com', 8000);
	const trigger = await baselined();
	add('credential', { id: undefined, password: 'Marked-Secret' });
	await trigger.poll();
	const text = JSON.stringify(trigger.saved);
	expect(text).not.toMatch(/example|411111|Marked|127\.0\.0\.1|sandbox-key/);
	expect([trigger.state.version, text.length / 8055 <= 24]).toEqual([2, true]);
});

test('a new key, another spelling of the address and other overrides keep it', async () => {
	const trigger = await baselined();
	service.sandbox.settings.acceptedKey = 'rotated';
	const fieldOverrides = '{"card": {"time": "seen", "secrets": "nameoncard"}}';
	trigger.credential = {
		apiKey: 'rotated',
		baseUrl: `${service.sandbox.url}/api/v1/`,
		fieldOverrides,
		fingerprintSecret: '7c1f0e9a44b2d6583a90ce17',
	};
	add('card');
	expect([(await trigger.poll()).length, trigger.warnings]).toEqual([1, []]);
});

test('a new base URL gives a warning and a silent baseline, even with emitExisting', async () => {
	const trigger = await baselined({ firstRun: 'emitExisting' });
	const other = await startSandbox({ seed: 2 });
	trigger.credential.baseUrl = other.url;
	const outcomes = [await trigger.poll(), await trigger.poll()];
	await other.close();
	expect([outcomes, trigger.warnings]).toEqual([
		[[], null],
		[expect.stringContaining('base URL has changed')],
	]);
});

test('changed ID fields restart the baseline of their kind alone', async () => {
	const trigger = await baselined();
	trigger.credential.fieldOverrides = '{"credential": {"id": ["email", "url"]}}';
	add('card');
	expect(await trigger.drain()).toMatchObject([{ kind: 'card' }]);
	expect(trigger.warnings).toEqual([expect.stringContaining('ID fields of credential records')]);
	add('credential');
	expect(await trigger.poll()).toMatchObject([{ kind: 'credential' }]);
});

test.each([
	['text', () => 'garbage'],
	['null', () => null],
	['cut short', (state) => ({ ...state, seen: state.seen.slice(0, -32) })],
	['a broken target', (state) => ({ ...state, targets: { a: { scan: 1 } } })],
])('state that is %s gives a warning and a silent baseline', async (_, spoil) => {
	const trigger = await baselined({ firstRun: 'emitExisting' });
	trigger.rewrite(spoil);
	expect([await trigger.poll(), trigger.warnings]).toEqual([[], [expect.stringContaining('cannot be read')]]);
	add('card');
	expect(await trigger.poll()).toHaveLength(1);
});

test('state of a later format is refused and left alone', async () => {
	const trigger = await baselined();
	trigger.rewrite((state) => ({ ...state, version: 3 }));
	const before = JSON.stringify(trigger.saved);
	add('card');
	expect(await trigger.poll()).toBeNull();
	await expect(trigger.poll()).rejects.toThrow('written by a later release');
	expect([JSON.stringify(trigger.saved), trigger.state.version]).toEqual([before, 3]);

	trigger.rewrite((state) => ({ ...state, version: 2 }));
	expect(await trigger.poll()).toHaveLength(1);
});

describe('targets that have left the scope', () => {
	test('are forgotten after 30 days, with what their baselines silenced', async () => {
		service.sandbox.records.addMany('card', '411111', 2000, { created_at: '2020-01-01' });
		const trigger = await baselined({ events: ['card'] });
		service.sandbox.watchlists.unwatch('bin', '411111');
		const sizeAfterDays = async (days) => {
			passMinutes(days * 24 * 60);
			await trigger.poll();
			return JSON.stringify(trigger.state).length;
		};
		expect(Math.min(await sizeAfterDays(1), await sizeAfterDays(29))).toBeGreaterThan(20_000);
		expect(await sizeAfterDays(1.1)).toBeLessThan(1000);
	});

	test('are never more than a thousand beside those that are watched', async () => {
		const trigger = await baselined({ events: ['card'] });
		trigger.rewrite((state) => {
			const departed = Array.from({ length: 3000 }, (_, index) => [
				`card:${index}`,
				Object.values(state.targets)[0],
			]);
			return { ...state, targets: { ...state.targets, ...Object.fromEntries(departed) } };
		});
		await trigger.poll();
		expect(Object.keys(trigger.state.targets)).toHaveLength(1002);
	});
});

describe('past a million records', () => {
	const withMillion = (packed) => {
		const entries = new BigUint64Array(Uint8Array.from(randomBytes(8e6)).buffer).sort();
		return new SeenSet(packed).addedTo(withChecksum(Buffer.from(entries.buffer).toString('base64')));
	};

	test('it forgets those that are no longer listed, and goes on without loss or repeat', async () => {
		const trigger = await baselined({ events: ['card'] });
		add('card');
		await trigger.poll();
		trigger.rewrite((state) => ({ ...state, seen: withMillion(state.seen) }));
		const { cardid } = add('card');
		expect(await trigger.drain()).toMatchObject([{ record: { cardid } }]);
		passMinutes(61);
		expect([await trigger.poll(), JSON.stringify(trigger.state).length < 2000]).toEqual([null, true]);
	});

	test('that are all listed, it stops with advice, and goes on once a target is taken out', async () => {
		const trigger = await baselined({ scope: 'custom', events: ['card'], bins: '555555' });
		const [large] = Object.keys(trigger.state.targets);
		trigger.republish({ bins: '555555, 411111' });
		await trigger.drain();
		trigger.rewrite((state) => {
			state.targets[large].seen = withMillion(state.targets[large].seen);
			return { ...state, wasCompacted: true };
		});
		add('card');
		expect(await trigger.poll()).toBeNull();
		await expect(trigger.poll()).rejects.toMatchObject({
			message: expect.stringContaining('more than 1,000,000'),
			description: expect.stringContaining('goes on where it stopped'),
		});
		expect(sizeOf(trigger.state.targets[large].seen)).toBe(1_000_006);

		trigger.republish({ bins: '411111' });
		expect(await trigger.drain()).toHaveLength(1);
	});
});
