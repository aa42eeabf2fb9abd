import {
	_,
	branch,
	expr,
	jsonOf,
	nodeType,
	noOp,
	output,
	set,
	whenCalled,
	type Blueprint,
	type Step,
} from '../../canvas';

export const start = whenCalled('Called for a login');

export const LOGIN = `${jsonOf(start)}.login`;
export const ACTION = `${jsonOf(start)}.approved.action`;
export const ACCOUNT = `${jsonOf({ name: 'Account' })}.account`;

/** The options of a request. n8n 1 fails on the empty reply to a write, if that calls itself JSON. */
export const optionsFor = (method: string) => ({
	response: { response: { responseFormat: method === 'GET' ? 'json' : 'text' } },
});

/** The code for each fact about the account, from `user`: the one match. */
interface Account {
	id: string;
	/** What people call it, unique in the directory. */
	name: string;
	/** Every login that it goes by, for the list of protected accounts. */
	names: string;
	isEnabled: string;
	isAdmin: string;
	/** ISO 8601, or null. */
	passwordChangedAt: string;
	/** What making the password useless means here, and how to undo it. Null where it can't be done. */
	reset: string;
	/** The same for revoking sessions. */
	revoke: string;
	/** What is left to a person. */
	limits: string;
}

interface Directory {
	file: string;
	name: string;
	/** The list under "Fill in", and what follows it. */
	fillIn: string;
	/** Its settings, and whatever else the search needs. */
	before: Step[];
	find: Step;
	/** The code for the list of accounts that `find` found. */
	matches: string;
	findRoles: Step;
	account: Account;
	/** Runs only for the action `reset`. */
	reset: Step;
	revoke?: Step;
	secondsToSettle?: number;
	readBack: Step;
	/** Code on the item of `readBack`: whether it shows the change, and what it shows in words. */
	isConfirmed: string;
	shown: string;
}

/** A directory's workflow. Given a login it describes the account, and given an approval too it acts. */
export function directory(parts: Directory): Blueprint {
	const { name, before, find, matches, findRoles, reset, revoke, readBack } = parts;
	const isUnclear = branch('None or several?', `${matches}.length !== 1`, { executeOnce: true });
	const found = {
		directory: name,
		workflowId: expr('$workflow.id'),
		matches: ['number', expr(`${matches}.length`)] satisfies ['number', string],
	};
	const noAccount = set('No account', found);

	const names = `${parts.account.names}.flat().filter(name => name).map(name => name.toLowerCase()).sort()`;
	const facts = Object.entries({ ...parts.account, names }).map(([fact, code]) => `  ${fact}: ${code}`);
	const account = set(
		'Account',
		{ ...found, account: ['object', expr(`${matches}.map(user => ({\n${facts.join(',\n')}\n}))[0]`)] },
		{ executeOnce: true },
	);

	// Hours may have passed, in which the owner changed the password or became an admin.
	// n8n takes an expression that fails for false, so only true may lead to a write.
	const mayAct = branch(
		'Approved, and unchanged?',
		`JSON.stringify(${jsonOf(start)}.approved?.account) === JSON.stringify($json.account)`,
	);
	const onlyLooked = noOp('Only looked');
	const needsReset = branch('Password too?', `${ACTION} === 'reset'`);

	const result = set('Result', {
		isConfirmed: ['boolean', expr(parts.isConfirmed)],
		readBack: expr(parts.shown),
	});

	// The directory may answer a read from a replica that has not seen the write yet.
	const pause = nodeType('wait', 1.1)('Let it settle', { amount: parts.secondsToSettle });
	const check = parts.secondsToSettle ? [pause, readBack, result] : [readBack, result];

	const lookUp = [start, ...before, find, isUnclear, findRoles, account, mayAct];
	const act = revoke ? [needsReset, reset, revoke, ...check] : [reset, ...check];
	return {
		file: parts.file,
		name: `Directory: ${name}`,
		setup: `## Directory: ${name}
*Contain one account* calls this twice: to find an account, and after approval to contain it and read it back. In n8n 2, publish it.

**Fill in**
${parts.fillIn}`,
		rows: [
			[...before.map(() => _), _, _, _, noAccount],
			[...lookUp, onlyLooked],
			...(revoke
				? [
						[_, _, reset],
						[_, needsReset, _, revoke, ...check],
					]
				: [[_, _, _, _, ...act]]),
		],
		chains: [
			[start, ...before, find, isUnclear, noAccount],
			[output(isUnclear, 1), findRoles, account, mayAct, ...act],
			[output(mayAct, 1), onlyLooked],
			...(revoke ? [[output(needsReset, 1), revoke]] : []),
		],
	};
}
