import type { Priority } from '../../findings/priorityTable';

export interface Settings {
	isDryRun: boolean;
	sender: string;
	/** Addresses in lower case. */
	approvers: string[];
	hoursToAnswer: number;
	/** Logins in lower case. */
	protectedAccounts: string[];
	minPriority: Priority;
	/** The CORP of `CORP\jdoe`, in lower case. */
	windowsDomain?: string;
	/** How many accounts may be contained in an hour without asking. */
	automaticPerHour: number;
	formUrl: string;
}
