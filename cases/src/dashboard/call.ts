import type { Content } from '../../../nodes/ThreatIntel/core/html';
import type { Store } from '../store/store';
import type { Query } from './query';
import type { FormResult } from './results';
import type { Right, Settings } from './settings';

/** What it takes to write a page, also a copy that is saved. */
export interface Site {
	tenant: string;
	zone: string;
	now: number;
	addressOf(query: Query): string;
}

/** One request of a person who is signed in and named. */
export interface Call extends Site {
	store: Store;
	settings: Settings;
	query: URLSearchParams;
	email: string;
	may(right: Right): boolean;
	/** The key in the visit's addresses, which a search form has to send along. */
	visitKey: string;
	/** An address that holds no key, and leads through n8n's sign-in. */
	publicAddressOf(query: Query): string;
	/** Of the form that was just sent. */
	result?: FormResult;
}

export interface Page {
	/** For the browser's tab and history. */
	title: string;
	heading?: Content;
	subheading?: Content;
	/** Shown as buttons under the heading. */
	links?: Content;
	warnings?: string[];
	body?: Content;
}

export interface Download {
	fileName: string;
	type: 'text/csv' | 'text/html';
	content: string | AsyncIterable<string>;
}
