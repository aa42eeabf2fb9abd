import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';

const REPOSITORY =
	/^(?:(?:git\+)?https:\/\/|git@)?(?:(?:www\.)?github\.com[/:])?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/;
const AUTHOR = /^"?([^<>"]+?)"?\s*<([^\s<>@]+@[^\s<>@]+\.[^\s<>@]+)>$/;

/** Each package's folder, and the page that the Docs link of its credential and of each node leads to. */
const PACKAGES = [
	{
		folder: '',
		credential: 'ThreatIntelApi',
		credentialPage: 'docs/operations.md#the-credential',
		nodePages: {
			'ThreatIntel/ThreatIntel': 'docs/operations.md',
			'ThreatIntel/ThreatIntelTrigger': 'docs/trigger.md',
		},
	},
	{
		folder: 'cases',
		credential: 'ThreatIntelCasesApi',
		credentialPage: 'docs/watch.md#choose-a-database',
		nodePages: {
			'ThreatIntelCase/ThreatIntelCase': 'docs/cases.md',
			'ThreatIntelCaseTrigger/ThreatIntelCaseTrigger': 'docs/case-trigger.md',
			'ThreatIntelDashboard/ThreatIntelDashboard': 'docs/dashboard.md',
			'ThreatIntelWatchTrigger/ThreatIntelWatchTrigger': 'docs/watch.md',
		},
	},
];

const merging = (fields: object) => (text: string) =>
	JSON.stringify({ ...JSON.parse(text), ...fields }, null, '\t');

/** Writes the repository and the author wherever npm and n8n's Docs links take them from. Gives the files. */
async function setIdentity(root: string, repository: string, author: string): Promise<string[]> {
	const [, slug] = REPOSITORY.exec(repository.trim()) ?? [];
	const [, name, email] = AUTHOR.exec(author.trim()) ?? [];
	if (!slug) throw new Error('Give the GitHub repository first, as https://github.com/<owner>/<repository>.');
	if (!email) throw new Error('Give the author second, in quotes, as "Name <address>".');

	const home = `https://github.com/${slug}`;
	const link = (page: string) => `${home}/blob/HEAD/${page}`;
	const edits: Record<string, (text: string) => string> = {};
	for (const { folder, credential, credentialPage, nodePages } of PACKAGES) {
		edits[join(folder, 'package.json')] = merging({
			homepage: `${home}#readme`,
			author: { name, email },
			repository: { type: 'git', url: `git+${home}.git`, directory: folder || undefined },
		});
		edits[join(folder, 'credentials', `${credential}.credentials.ts`)] = (text) =>
			text.replace(/(?<=documentationUrl =\s+')[^']*/, link(credentialPage));
		for (const [node, page] of Object.entries(nodePages)) {
			edits[join(folder, 'nodes', `${node}.node.json`)] = merging({
				resources: {
					credentialDocumentation: [{ url: link(credentialPage) }],
					primaryDocumentation: [{ url: link(page) }],
				},
			});
		}
	}
	for (const [file, edit] of Object.entries(edits)) {
		const filepath = join(root, file);
		const style = await resolveConfig(filepath);
		writeFileSync(filepath, await format(edit(readFileSync(filepath, 'utf8')), { ...style, filepath }));
	}
	return Object.keys(edits);
}

const [repository = '', ...author] = process.argv.slice(2);
setIdentity(process.cwd(), repository, author.join(' ')).then(
	(files) => console.log(`Updated ${files.join(', ')}. Commit them.`),
	(error: Error) => {
		console.error(error.message);
		process.exitCode = 1;
	},
);
