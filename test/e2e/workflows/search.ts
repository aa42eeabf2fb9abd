import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Stage } from './stage';

export type Place = 'database' | 'log' | 'files' | 'standIns';

/** n8n may remove a file between the listing and the reading. */
function readIfThere(file: string): Buffer {
	try {
		return readFileSync(file);
	} catch (error) {
		if ((error as NodeJS.ErrnoException).code === 'ENOENT') return Buffer.alloc(0);
		throw error;
	}
}

function filesUnder(folder: string): string[] {
	return readdirSync(folder, { withFileTypes: true })
		.filter(({ name }) => name !== 'node_modules' && name !== '.cache')
		.flatMap((entry) =>
			entry.isDirectory() ? filesUnder(join(folder, entry.name)) : join(folder, entry.name),
		);
}

/** The needles that each place holds. Places without any are left out. */
export function search(
	{ n8n, standIns }: Pick<Stage, 'n8n' | 'standIns'>,
	needles: string[],
): Partial<Record<Place, string[]>> {
	// The write-ahead log comes first, since its pages move on into the main file.
	const database = [`${n8n.databaseFile}-wal`, n8n.databaseFile];
	const others = filesUnder(n8n.userFolder).filter((file) => ![...database, n8n.logFile].includes(file));
	const haystacks: Record<Place, Buffer[]> = {
		database: database.map((file) => readFileSync(file)),
		log: [readFileSync(n8n.logFile)],
		files: others.map(readIfThere),
		standIns: standIns.map(({ received }) => Buffer.from(JSON.stringify(received))),
	};
	const found = Object.entries(haystacks).map(
		([place, contents]) =>
			[place, needles.filter((needle) => contents.some((content) => content.includes(needle)))] as const,
	);
	return Object.fromEntries(found.filter(([, hits]) => hits.length > 0));
}
