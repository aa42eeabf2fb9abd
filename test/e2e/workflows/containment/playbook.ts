import type { INodeParameters } from 'n8n-workflow';
import type { Execution } from '../../../../dev/n8n';
import type { Entry } from '../../../../nodes/ThreatIntel/cases/entry';
import { Mailpit, type Mail } from '../../support/mailpit';
import type { Visitor } from '../../support/users';
import { expectSuccess, type Imported } from '../imported';
import { CaseLog } from '../log';
import type { Stage } from '../stage';
import type { Directory } from './directory';

export const APPROVER = 'approver@example.com';

/** So that only the test starts runs. */
const NEVER = { rule: { interval: [{ field: 'cronExpression', expression: '0 0 0 29 2 *' }] } };

/** A directory's workflow, published, and what its users do and see. */
export class Playbook {
	private seen = 0;

	private constructor(
		readonly workflow: Imported,
		readonly mailpit: Mailpit,
		readonly log: CaseLog,
	) {}

	static async start(
		stage: Stage,
		{ setup }: Directory,
		settings: INodeParameters = { dryRun: false },
		schedule: INodeParameters = NEVER,
	): Promise<Playbook> {
		const mailpit = await stage.start(new Mailpit());
		const approvers = `Approver <Approver@Example.com>; ${stage.n8n.owner.email}`;
		const people = { approvers, sender: 'n8n@example.com', windowsDomain: 'CORP' };
		const workflow = await stage.import({
			...setup,
			credentials: [...(setup.credentials ?? []), mailpit.credential],
			addresses: {
				'Every minute': schedule,
				Contain: { ...setup.addresses?.Contain, ...people, ...settings },
			},
		});
		await workflow.publish();
		return new Playbook(workflow, mailpit, new CaseLog(stage.n8n));
	}

	/** Records the findings, and runs once. */
	async attempt(...findings: Entry[]): Promise<Execution> {
		if (findings.length > 0) await this.log.append(findings);
		return this.workflow.run('Every minute');
	}

	/** The same for a run that must succeed. Gives its mails as `Approve jdoe` or `[outcome] jdoe`, sorted. */
	async run(...findings: Entry[]): Promise<string[]> {
		expectSuccess(await this.attempt(...findings));
		const mails = (await this.mailpit.mails()).slice(this.seen);
		this.seen += mails.length;
		return mails
			.map(({ subject }) => subject.replace(/ (containment|Leaked login) of|(@corp\S+)? in .+$/g, ''))
			.sort();
	}

	/** The latest about this account. */
	async mail(account: string): Promise<Mail> {
		const mail = (await this.mailpit.mails()).findLast(({ subject }) =>
			subject.includes(` of ${account} in `),
		);
		if (!mail) throw new Error(`No mail is about ${account}`);
		return mail;
	}

	async link(account: string): Promise<string> {
		return String(/^http\S+/m.exec((await this.mail(account)).text));
	}

	/** Follows the link in the latest request, and gives the page that its button leads to. */
	async show(visitor: Visitor, account: string): Promise<string> {
		await visitor.open(await this.link(account));
		return visitor.submit();
	}

	async answer(visitor: Visitor, account: string, decision: 'Approve' | 'Decline'): Promise<string> {
		await this.show(visitor, account);
		return choose(visitor, decision);
	}
}

/** Answers the request that is on show, and gives the last page. */
export async function choose(visitor: Visitor, decision: 'Approve' | 'Decline'): Promise<string> {
	await visitor.page.getByLabel(decision).check();
	return visitor.submit();
}
