import { markup } from '../../../../nodes/ThreatIntel/core/html';

/** For screens down to 320 pixels, and for paper. */
export const STYLE = markup`<style>
:root { --ink: #17212f; --soft: #566274; --line: #dfe4ec; --edge: #8793a5; --blue: #2456c4; --green: #4cb391; --red: #bd2424;
	scroll-padding: 16px 0 130px; }
* { box-sizing: border-box; margin: 0; padding: 0; }
body { background: #f4f6f9; color: var(--ink); overflow-wrap: anywhere; print-color-adjust: exact;
	font: 14px/1.45 -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif; }
main, header > div { max-width: 1120px; margin: 0 auto; padding: 24px; }
a { color: var(--blue); text-decoration: none; }
a:hover, small a, p a { text-decoration: underline; }
:focus-visible { outline: 3px solid var(--blue); outline-offset: 2px; }
h1 { margin: 4px 0; font-size: 26px; line-height: 1.25; letter-spacing: -0.01em; }
h2 { margin-bottom: 12px; font-size: 16px; break-after: avoid; }
small, dt, .soft { color: var(--soft); font-size: 13px; }
small { display: block; }
header { border-bottom: 1px solid var(--line); background: #fff; }
header > div { display: flex; flex-wrap: wrap; gap: 4px 16px; align-items: center; padding-block: 12px 0; }
header .brand { margin-right: auto; }
header form { display: flex; gap: 8px; align-items: center; }
header input { width: 320px; }
header nav { display: flex; flex-wrap: wrap; gap: 0 22px; width: 100%; }
header nav a { padding: 8px 0; border-bottom: 2px solid transparent; color: var(--soft); font-weight: 600; }
header nav [aria-current] { border-color: var(--blue); color: var(--ink); }
.skip:not(:focus) { position: absolute; clip-path: inset(50%); }
.buttons { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-top: 16px; }
.buttons a, button { padding: 7px 12px; border: 1px solid var(--line); border-radius: 6px; background: #fff; color: var(--blue);
	font: inherit; white-space: nowrap; cursor: pointer; }
button.primary { border-color: var(--blue); background: var(--blue); color: #fff; font-weight: 600; }
input, select, textarea { max-width: 100%; min-height: 36px; padding: 6px 8px; border: 1px solid var(--edge); border-radius: 6px;
	background: #fff; color: inherit; font: inherit; }
[type=checkbox], [type=radio] { flex: none; width: 18px; height: 18px; min-height: 0; margin-top: 1px; accent-color: var(--blue); }
fieldset { min-width: 0; border: 0; }
legend, .field > span { display: block; margin-bottom: 4px; font-size: 13px; font-weight: 600; }
.field { display: block; }
.field :is(input, textarea) { display: block; }
.field small { margin-top: 4px; }
.field :is(textarea, select, [type=text], [type=search]) { width: 100%; }
.choice { display: flex; gap: 8px; padding: 4px 0; }
.stack { display: grid; gap: 14px; max-width: 680px; justify-items: start; }
.stack > :not(button) { width: 100%; }
table + .stack, .buttons + .stack { margin-top: 12px; }
.filters { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 12px; align-items: end; }
.filters > :first-of-type { grid-column: span 2; }
.filters .buttons { grid-column: 1 / -1; margin: 0; gap: 16px; }
.period { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-right: auto; }
.period label { color: var(--soft); }
.period input { margin-left: 4px; color: var(--ink); }
.bar { position: sticky; bottom: 0; padding: 12px 0; border-top: 1px solid var(--line); background: #fff; }
section, .tiles > div { padding: 18px 20px; border: 1px solid var(--line); border-radius: 10px; background: #fff; }
section, footer, .tiles { margin-top: 16px; }
section h3 { margin: 16px 0 8px; font-size: 14px; }
summary { color: var(--blue); cursor: pointer; }
dl + details, dl + p { margin-top: 12px; }
.lines { white-space: pre-line; }
details p { margin-top: 8px; }
.brand { color: var(--soft); font-size: 12px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.notice { margin-top: 16px; padding: 12px 16px; border-left: 4px solid #c77700; background: #fff4dd; }
.notice.done { border-color: #1d7a5a; background: #e2f5ee; }
.notice ul { margin: 4px 0 0 18px; }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px; }
.tiles b { display: block; font-size: 28px; line-height: 1.25; }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); column-gap: 16px; }
.pair section, .tiles, tr, .request { break-inside: avoid; }
.bad { color: var(--red); }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 8px 12px 8px 0; text-align: left; vertical-align: top; }
th { padding-top: 0; color: var(--soft); font-size: 12px; font-weight: 600; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
td:last-child, th:last-child { padding-right: 0; }
time, .key { white-space: nowrap; }
.list td:first-child { width: 46%; }
.list td + td { min-width: 6em; }
.figures td { white-space: nowrap; }
.figures :is(td, th) + :is(td, th) { text-align: right; }
.history td:first-child { width: 150px; }
.history td:last-child { width: 22%; }
.case { display: flex; gap: 8px; align-items: baseline; }
.ticked { display: flex; gap: 10px; }
.request { padding: 14px 0; border-top: 1px solid var(--line); }
.request > div { margin: 6px 0 0 28px; }
.request label { gap: 10px; font-size: 15px; }
.request dl { grid-template-columns: repeat(auto-fill, minmax(190px, 1fr)); gap: 6px 20px; }
.request p { margin-top: 8px; }
.request .notice { padding: 6px 12px; }
.badge { flex: none; padding: 1px 7px; border-radius: 4px; font-size: 12px; font-weight: 700; white-space: nowrap; }
.P1 { background: var(--red); color: #fff; }
.P2 { background: #fddcb5; color: #7a3b00; }
.P3 { background: #dbe6fd; color: #1c449c; }
.P4 { background: #e7eaf0; color: #434e5e; }
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(125px, 1fr)); gap: 12px 20px; }
svg { display: block; width: 100%; overflow: visible; fill: var(--soft); font-size: 11px; }
svg line { stroke: var(--line); }
svg .trend { stroke: var(--blue); stroke-width: 2; }
.blue { color: var(--blue); fill: var(--blue); }
.green { color: var(--green); fill: var(--green); }
.red { color: var(--red); fill: var(--red); }
.grey { fill: #c9d0db; }
.legend { margin: -8px 0 14px; }
.legend :is(span, a) { margin-right: 12px; }
h1 .badge { font-size: 0.75em; }
.strip { margin-bottom: 12px; }
@media screen and (max-width: 720px) {
	main { padding: 16px 12px; }
	header > div { padding-inline: 12px; }
	header [role=search] { order: 1; width: 100%; padding-bottom: 10px; }
	header input { width: 100%; }
	header nav { gap: 0 16px; }
	h1 { font-size: 21px; }
	input, select, textarea { font-size: 16px; }
	section, .tiles > div { padding: 14px; }
	.tiles, .filters { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 10px; }
	.period { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)) auto; align-items: end; width: 100%; }
	.period input { width: 100%; margin: 0; padding-inline: 4px; font-size: 14px; }
	.tiles b { font-size: 22px; }
	.pair { grid-template-columns: minmax(0, 1fr); }
	.figures :is(td, th) { padding-right: 4px; }
	:is(.list, .history) thead, :is(.list, .history) td:empty { display: none; }
	:is(.list, .history) tr { display: flex; flex-wrap: wrap; gap: 2px 14px; padding: 10px 0; border-top: 1px solid var(--line); }
	:is(.list, .history) tr td { min-width: 0; padding: 0; border: 0; }
	.list tr td:first-child, table.history tr td:nth-child(n) { width: 100%; }
	.list td + td { font-size: 13px; }
	.list td + td::before { content: attr(data-label) ': '; color: var(--soft); }
	.history td:first-child, .history td:last-child { color: var(--soft); }
	.request > div { margin-left: 0; }
	.request dl { grid-template-columns: repeat(2, minmax(0, 1fr)); }
	.wide { display: none; }
}
@page { margin: 14mm; }
@media print {
	body { background: none; font-size: 12px; }
	main, header > div { padding: 0; }
	header { border: 0; }
	header :is(form, nav), .skip, .buttons, .wide, .controls, [type=checkbox] { display: none; }
	a { color: inherit; }
	h1 { font-size: 20px; }
	h2 { font-size: 14px; }
	small, th { font-size: 11px; }
	td { padding-block: 5px; }
	section, .tiles > div { padding: 12px 14px; }
	.tiles b { font-size: 22px; }
}
</style>`;
