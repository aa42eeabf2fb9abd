import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';

const REPOSITORY =
	/^(?:(?:git\+)?https:\/\/|git@)?(?:(?:www\.)?github\.com[/:])?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/;
const AUTHOR = /^"?([^<>"]+?)"?\s*<([^\s<>@]+@[^\s<>@]+\.[^\s<>@]+)>$/;

const CREDENTIAL_PAGE = 'docs/operations.md#the-credential';
const NODE_PAGES = { ThreatIntel: 'docs/operations.md', ThreatIntelTrigger: 'docs/trigger.md' };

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
	const edits: Record<string, (text: string) => string> = {
		'package.json': merging({
			homepage: `${home}#readme`,
			author: { name, email },
			repository: { type: 'git', url: `git+${home}.git` },
		}),
		'credentials/ThreatIntelApi.credentials.ts': (text) =>
			text.replace(/(?<=documentationUrl =\s+')[^']*/, link(CREDENTIAL_PAGE)),
	};
	for (const [node, page] of Object.entries(NODE_PAGES)) {
		edits[`nodes/ThreatIntel/${node}.node.json`] = merging({
			resources: {
				credentialDocumentation: [{ url: link(CREDENTIAL_PAGE) }],
				primaryDocumentation: [{ url: link(page) }],
			},
		});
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
