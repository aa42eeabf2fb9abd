import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import type { Database } from '../database/schema';
import type { VisitRow } from '../database/tables/dashboard';
import { digestOf, randomKey } from '../digest';

// Other n8n users can publish a webhook below our path, which then receives our cookie, and addresses get copied and
// logged. So a visit takes both the key in its address and its cookie. The database holds only their hashes.

const CODE_MS = MINUTE_MS;
const VISIT_MS = 8 * HOUR_MS;
/** An ended visit is remembered for this long, so that a form that is sent too late can be given back. */
const REMEMBERED_MS = 7 * DAY_MS;

/** A clock that has gone back must not lengthen it. */
const isWithin = (ms: number, { createdAt }: { createdAt: number }) => {
	const age = Date.now() - createdAt;
	return age < ms && age > -MINUTE_MS;
};

export const isLive = (visit: VisitRow): boolean => isWithin(VISIT_MS, visit);

export async function issueCode(db: Database, dashboardId: string, email: string): Promise<string> {
	const now = Date.now();
	for (const table of ['signInCodes', 'visits', 'formResults'] as const)
		await db
			.deleteFrom(table)
			.where('createdAt', '<', now - REMEMBERED_MS)
			.execute();
	const code = randomKey();
	await db
		.insertInto('signInCodes')
		.values({ codeHash: digestOf(code), dashboardId, email, createdAt: now })
		.execute();
	return code;
}

/** Gives whose code it is. Deleting it is what uses it, so only one of several processes can. */
export async function redeemCode(
	db: Database,
	dashboardId: string,
	code: string,
): Promise<string | undefined> {
	const row = await db
		.deleteFrom('signInCodes')
		.where('codeHash', '=', digestOf(code))
		.where('dashboardId', '=', dashboardId)
		.returningAll()
		.executeTakeFirst();
	return row && isWithin(CODE_MS, row) ? row.email : undefined;
}

/** A browser keeps its cookie while that person has a visit in it, so that their other tabs go on working. */
export async function startVisit(
	db: Database,
	dashboardId: string,
	email: string,
	cookies: string[],
): Promise<{ key: string; cookie: string }> {
	const own = await db.selectFrom('visits').selectAll().where('email', '=', email).execute();
	const inUse = new Set(own.filter(isLive).map(({ cookieHash }) => cookieHash));
	const cookie = cookies.find((value) => inUse.has(digestOf(value))) ?? randomKey();
	const key = randomKey();
	await db
		.insertInto('visits')
		.values({
			keyHash: digestOf(key),
			cookieHash: digestOf(cookie),
			dashboardId,
			email,
			createdAt: Date.now(),
		})
		.execute();
	return { key, cookie };
}

/** It may have ended. */
export async function findVisit(
	db: Database,
	dashboardId: string,
	key: string,
	cookies: string[],
): Promise<VisitRow | undefined> {
	const visit = await db
		.selectFrom('visits')
		.selectAll()
		.where('keyHash', '=', digestOf(key))
		.where('dashboardId', '=', dashboardId)
		.executeTakeFirst();
	return cookies.some((value) => digestOf(value) === visit?.cookieHash) ? visit : undefined;
}

/** Ends the visits of all that browser's tabs. */
export async function endVisits(db: Database, { cookieHash }: VisitRow): Promise<void> {
	await db.deleteFrom('visits').where('cookieHash', '=', cookieHash).execute();
}
