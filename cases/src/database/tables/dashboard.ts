import type { SchemaModule } from 'kysely';
import { createTable } from '../define';

/** Hands a sign-in at n8n's form over to the dashboard, once. */
export interface SignInCodeRow {
	codeHash: string;
	/** The workflow and node whose pages it opens. */
	dashboardId: string;
	email: string;
	createdAt: number;
}

/** A signed-in person. One of its two secrets is in the address of every page, and the other in a cookie. */
export interface VisitRow {
	keyHash: string;
	cookieHash: string;
	dashboardId: string;
	email: string;
	createdAt: number;
}

/** What came of a form that was sent. The next page shows it, so that reloading that page sends nothing again. */
export interface FormResultRow {
	id: string;
	email: string;
	createdAt: number;
	/** JSON: a `FormResult`. */
	data: string;
}

export interface DashboardTables {
	signInCodes: SignInCodeRow;
	visits: VisitRow;
	formResults: FormResultRow;
}

export async function createDashboardTables(schema: SchemaModule): Promise<void> {
	await createTable<SignInCodeRow>(schema, 'signInCodes', {
		columns: { codeHash: 'text', dashboardId: 'text', email: 'text', createdAt: 'number' },
		primaryKey: ['codeHash'],
	});
	await createTable<VisitRow>(schema, 'visits', {
		columns: { keyHash: 'text', cookieHash: 'text', dashboardId: 'text', email: 'text', createdAt: 'number' },
		primaryKey: ['keyHash'],
		indexes: [['cookieHash']],
	});
	await createTable<FormResultRow>(schema, 'formResults', {
		columns: { id: 'text', email: 'text', createdAt: 'number', data: 'text' },
		primaryKey: ['id'],
	});
}
