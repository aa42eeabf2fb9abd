import type { Reply } from '../../../../dev/sandbox/http';
import { demand, HttpStandIn, type Received } from '../../../../dev/stand-ins/server';
import { BIN, type Stage } from './stage';

const TOKEN = 'Bearer own-token';

/** A user's own API, such as a processor or a pager. It acts once for each idempotency key. */
export class OwnApi extends HttpStandIn {
	/** The path and body of each request that it has acted on. */
	readonly calls = [];
	refusedCardId?: string;
	private readonly keys = new Set();

	bodiesAt(path: string) {
		return this.calls.filter((call) => call.path === path).map(({ body }) => body);
	}

	protected answer({ path, headers, body: text }: Received): Reply {
		const key = headers['idempotency-key'];
		demand(headers.authorization === TOKEN, 'Unknown token', 401);
		demand(/^[\da-f]{32}$/.test(String(key)), 'No idempotency key');
		const body = JSON.parse(text);
		if (body.cardId && body.cardId === this.refusedCardId)
			return { status: 422, body: { message: 'Unknown card' } };
		if (!this.keys.has(`${path} ${key}`)) this.calls.push({ path, body });
		this.keys.add(`${path} ${key}`);
		return { status: 200, body: { accepted: true } };
	}
}

/** The part of Microsoft Graph that posts in a channel. */
export class Teams extends HttpStandIn {
	readonly hosts = ['graph.microsoft.com'];
	readonly messages: string[] = [];

	protected answer({ path, headers, body }: Received): Reply {
		demand(/^\/\w+\/teams\/[^/]+\/channels\/[^/]+\/messages$/.test(path), 'No such route', 404);
		demand(headers.authorization === TOKEN, 'Unknown token', 401);
		const { contentType, content } = JSON.parse(body).body;
		demand(contentType === 'html', 'Its line breaks would be lost');
		this.messages.push(content);
		return { status: 201, body: { id: '1' } };
	}
}

export async function startOwnApi(stage: Stage): Promise<OwnApi> {
	await stage.addCredential({ type: 'httpHeaderAuth', data: { name: 'Authorization', value: TOKEN } });
	return await stage.start(new OwnApi());
}

export async function startTeams(stage: Stage): Promise<Teams> {
	const oauthTokenData = { access_token: 'own-token', token_type: 'Bearer' };
	await stage.addCredential({
		type: 'microsoftTeamsOAuth2Api',
		data: { clientId: 'id', clientSecret: 'secret', oauthTokenData },
	});
	return await stage.start(new Teams());
}

/** The processor is down while 150 cards arrive, and then refuses one of them for good. */
export async function expectCardsBlockedThroughOutage(stage: Stage): Promise<void> {
	const processor = await startOwnApi(stage);
	const at = (path) => ({ httpRequest: { url: `${processor.url}${path}` } });
	await stage.watch();
	const blocking = await stage.publish('block-cards.json', at('/block'));
	await stage.publish('recipes/page-for-p1.json', {
		...at('/alert'),
		threatIntelCaseTrigger: { alertTypes: ['parked'] },
	});

	processor.goDown();
	stage.sandbox.records.addMany('card', BIN, 150, (index) => ({ cardid: `card-${index}` }));
	const executions = () => stage.n8n.executions.list(blocking.id);
	await stage.until('the trigger to back off', async () => (await executions()).length >= 4);
	await new Promise((resolve) => setTimeout(resolve, 8000));
	// Each failure from the third on makes it wait longer, so a longer outage adds few.
	expect((await executions()).length).toBeLessThanOrEqual(5);

	processor.refusedCardId = 'card-120';
	processor.recover();
	await stage.until('the report of the refused card', () => processor.bodiesAt('/alert').length > 0, 220_000);
	const blocked = processor.bodiesAt('/block').map(({ cardId }) => cardId);
	expect([blocked.length, new Set(blocked).size, blocked.includes('card-120')]).toEqual([149, 149, false]);
	expect(processor.bodiesAt('/block')[0].fingerprint).toEqual(expect.any(String));
	expect(processor.bodiesAt('/alert')).toMatchObject([
		{ summary: expect.stringContaining("'Block cards' has parked 1 item") },
	]);
}
