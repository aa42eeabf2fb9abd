import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listenOnLoopback } from '../loopback';

const FIELDS = ['key', 'state', 'kind', 'priority', 'title', 'description'] as const;

type Posting = Record<(typeof FIELDS)[number], string>;

export interface Entry extends Posting {
	/** Of the ticket. */
	number: number;
	change: 'opened' | 'updated' | 'closed' | 'reopened';
}

function isPosting(body: unknown): body is Posting {
	return FIELDS.every((field) => typeof (body as Partial<Posting> | null)?.[field] === 'string');
}

export function formatEntry({ number, change, key, kind, priority, title, description }: Entry): string {
	const lines = [title, '', ...description.split('\n')].map((line) => `│ ${line}`.trimEnd());
	return ['', `┌ Ticket ${number} ${change}: ${priority}, ${kind}`, ...lines, `└ ${key}`].join('\n');
}

/** Stands in for a ticket system that keeps one ticket for each key. It lasts as long as the process. */
export class Desk {
	readonly log: Entry[] = [];
	private readonly latest = new Map<string, Entry>();

	/** Returns the URL that takes tickets. */
	async listen(onEntry: (entry: Entry) => void): Promise<string> {
		const server = createServer(async (request, response) => {
			const body = await json(request).catch(() => undefined);
			const entry = isPosting(body) ? this.file(body) : undefined;
			if (entry) onEntry(entry);
			response.writeHead(entry ? 200 : 400, { 'content-type': 'application/json' });
			const answer = entry && { ticket: entry.number, change: entry.change };
			response.end(JSON.stringify(answer ?? { error: `A ticket needs ${FIELDS.join(', ')}` }));
		});
		return `http://127.0.0.1:${await listenOnLoopback(server)}/tickets`;
	}

	private file(posting: Posting): Entry {
		const before = this.latest.get(posting.key);
		const entry = {
			...posting,
			number: before?.number ?? this.latest.size + 1,
			change: changeOf(posting, before),
		};
		this.latest.set(posting.key, entry);
		this.log.push(entry);
		return entry;
	}
}

function changeOf({ state }: Posting, before?: Posting): Entry['change'] {
	if (state === 'closed') return 'closed';
	if (!before) return 'opened';
	return before.state === 'closed' ? 'reopened' : 'updated';
}
