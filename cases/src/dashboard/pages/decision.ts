import { markup, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';
import { MAX_NOTE_LENGTH, MAX_REASON_LENGTH } from '../../store/limits';
import { DECISIONS, type Decision } from '../actions/decide';
import { choice, submit, type Form } from './forms';

const COVERS = 'It covers the findings that the case has now. Of a flaw, it also covers further hosts.';

const HINTS: Record<Decision, string> = {
	note: 'It goes into the history and onto the ticket.',
	close: 'All that is open has been dealt with. The ticket closes, and a new finding reopens it.',
	risk: COVERS,
	falsePositive: COVERS,
};

export function decisionSection(
	form: Form,
	heading: string,
	decisions: readonly Decision[] = Object.keys(DECISIONS) as Decision[],
): Html {
	const chosen = form.valueOf('decision') ?? (decisions.length === 1 && decisions[0]);
	const choices = decisions.map((name) =>
		choice(
			'radio',
			'decision',
			name,
			name === chosen,
			markup`${DECISIONS[name].label} <small>${HINTS[name]}</small>`,
		),
	);
	const limits = `A reason has up to ${MAX_REASON_LENGTH} characters, and a note ${formatCount(MAX_NOTE_LENGTH)}.`;
	return markup`<section id="decide" class="controls"><h2>${heading}</h2><div class="stack">
		<fieldset><legend>Decision</legend>${choices}</fieldset>${form.text('Reason or note', limits)}
		${decisions.includes('risk') && form.lastDay('For an accepted risk or a false positive. What is still open comes back afterwards, or at once if it turns worse.')}
		${submit('Record under my name')}</div></section>`;
}
