import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';

// Widths are percentages and heights pixels, so that a chart fits any screen while its text keeps its size.
const PLOT = { left: 8, width: 92, top: 8, height: 140 };
const MOST_LABELS = 7;

export interface Series {
	name: string;
	colour: 'blue' | 'green';
	values: number[];
}

const percent = (share: number) => `${share.toFixed(2)}%`;

/** A round number that holds the value. It is even, so that the middle line is whole too. */
function roundUp(value: number): number {
	const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
	return power * ([2, 3, 4, 5, 6, 8].find((step) => step * power >= value && (step * power) % 2 === 0) ?? 10);
}

interface Scale {
	/** Of a slot's middle. */
	x(index: number): number;
	y(value: number): number;
	slot: number;
}

function chart(labels: string[], series: Series[], draw: (scale: Scale) => Content): Html {
	const top = roundUp(Math.max(...series.flatMap(({ values }) => values)));
	const slot = PLOT.width / labels.length;
	const x = (index: number) => PLOT.left + (index + 0.5) * slot;
	const y = (value: number) => Math.round(PLOT.top + PLOT.height * (1 - value / top));
	const grid = [0, top / 2, top].map(
		(value) => markup`<line x1="${PLOT.left}%" x2="100%" y1="${y(value)}" y2="${y(value)}"/>
			<text y="${y(value) + 4}">${formatCount(value)}</text>`,
	);
	const every = Math.ceil(labels.length / MOST_LABELS);
	const axis = labels.map((label, index) => {
		const step = (labels.length - 1 - index) / every;
		const onPhone = step % 2 === 0 ? '' : 'wide';
		return (
			Number.isInteger(step) &&
			markup`<text class="${onPhone}" x="${percent(x(index))}" y="${y(0) + 17}" text-anchor="middle">${label}</text>`
		);
	});
	const inWords = series.map(({ name, values }) => `${name}: ${values.join(', ')}`).join('. ');
	return markup`<svg height="${y(0) + 22}" role="img" aria-label="${inWords}">${grid}${axis}${draw({ x, y, slot })}</svg>`;
}

export const columnChart = (labels: string[], series: Series[]) =>
	chart(labels, series, ({ x, y, slot }) => {
		const width = Math.min(6, (0.72 * slot) / series.length);
		return series.map(({ name, colour, values }, place) =>
			values.map((value, index) => {
				const left = x(index) + (place - series.length / 2) * width;
				return markup`<rect class="${colour}" x="${percent(left)}" width="${percent(0.92 * width)}" y="${y(value)}"
					height="${y(0) - y(value)}" rx="1.5"><title>${name}, ${labels[index]}: ${value}</title></rect>`;
			}),
		);
	});

export const lineChart = (labels: string[], series: Series) =>
	chart(labels, [series], ({ x, y }) =>
		series.values.map((value, index) => {
			const before = Math.max(0, index - 1);
			return markup`<line class="trend" x1="${percent(x(before))}" y1="${y(series.values[before] ?? 0)}"
				x2="${percent(x(index))}" y2="${y(value)}"/><circle class="${series.colour}" cx="${percent(x(index))}"
				cy="${y(value)}" r="3"><title>${labels[index]}: ${value}</title></circle>`;
		}),
	);

/** A part of a period, by shares from 0 to 1. */
export interface Gap {
	from: number;
	to: number;
	colour: 'red' | 'grey';
}

/** A period as a green bar, with its gaps. */
export function strip(gaps: Gap[], firstLabel: string, lastLabel: string): Html {
	const marks = gaps.map(({ from, to, colour }) => {
		// An hour in a year must still show.
		const width = Math.max(0.4, 100 * (to - from));
		const left = Math.min(100 * from, 100 - width);
		return markup`<rect class="${colour}" x="${percent(left)}" width="${percent(width)}" height="18"/>`;
	});
	return markup`<svg class="strip" height="36" aria-hidden="true"><rect class="green" width="100%" height="18"/>${marks}
		<text y="33">${firstLabel}</text><text x="100%" y="33" text-anchor="end">${lastLabel}</text></svg>`;
}
