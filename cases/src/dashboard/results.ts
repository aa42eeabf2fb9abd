import type { Database } from '../database/schema';
import { randomKey } from '../digest';

/** What came of a form. Its texts may hold outside text. */
export interface FormResult {
	/** What was recorded, if anything. */
	done?: string;
	/** Each thing that was not, and why. */
	refusals: string[];
	/** The form's fields as a query string, if it is to be filled in again. */
	typed?: string;
}

export async function saveResult(db: Database, email: string, result: FormResult): Promise<string> {
	const id = randomKey();
	await db
		.insertInto('formResults')
		.values({ id, email, createdAt: Date.now(), data: JSON.stringify(result) })
		.execute();
	return id;
}

export async function readResult(db: Database, email: string, id: string): Promise<FormResult | undefined> {
	const row = await db
		.selectFrom('formResults')
		.select('data')
		.where('id', '=', id)
		.where('email', '=', email)
		.executeTakeFirst();
	return row && (JSON.parse(row.data) as FormResult);
}
