import { markup } from '../../core/html';

/** For screens down to 320 pixels, and for paper. It also undoes the rules of n8n's own page around ours. */
export const STYLE = markup`<style>
body { display: block; margin: 0; background: #f4f6f9; }
main { --ink: #17212f; --soft: #566274; --line: #dfe4ec; --blue: #2456c4; --green: #4cb391; --red: #bd2424;
	max-width: 1120px; margin: 0 auto; padding: 32px 24px; color: var(--ink); overflow-wrap: anywhere;
	font: 14px/1.45 -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif; print-color-adjust: exact; }
main * { box-sizing: border-box; margin: 0; padding: 0; }
main a { color: var(--blue); text-decoration: none; }
main a:hover { text-decoration: underline; }
main h1 { margin: 4px 0; font-size: 26px; line-height: 1.25; letter-spacing: -0.01em; }
main h2 { margin-bottom: 12px; font-size: 16px; break-after: avoid; }
main small, main dt, .soft { color: var(--soft); font-size: 13px; }
main small { display: block; }
main nav { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 16px; }
main nav a { padding: 7px 12px; border: 1px solid var(--line); border-radius: 6px; background: #fff; }
main section, .tiles > div { padding: 18px 20px; border: 1px solid var(--line); border-radius: 10px; background: #fff; }
main section, main footer, .tiles { margin-top: 16px; }
.brand { color: var(--soft); font-size: 12px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
main .notice { margin-top: 16px; padding: 12px 16px; border-left: 4px solid #c77700; background: #fff4dd; }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px; }
.tiles b { display: block; font-size: 28px; line-height: 1.25; }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); column-gap: 16px; }
main section, .tiles, main tr { break-inside: avoid; }
.bad { color: var(--red); }
main table { width: 100%; border-collapse: collapse; font: inherit; font-variant-numeric: tabular-nums; }
main th, main td { padding: 8px 12px 8px 0; text-align: left; vertical-align: top; }
main th { padding-top: 0; color: var(--soft); font-size: 12px; font-weight: 600; white-space: nowrap; }
main td { border-top: 1px solid var(--line); }
main td:last-child, main th:last-child { padding-right: 0; }
main time, .key { white-space: nowrap; }
.list td:first-child { width: 46%; }
.list td + td { min-width: 6em; }
.figures td { white-space: nowrap; }
.figures :is(td, th) + :is(td, th) { text-align: right; }
.history td:first-child { width: 150px; }
.case { display: flex; gap: 8px; align-items: baseline; }
main .badge { flex: none; padding: 1px 7px; border-radius: 4px; font-size: 12px; font-weight: 700; white-space: nowrap; }
.P1 { background: var(--red); color: #fff; }
.P2 { background: #fddcb5; color: #7a3b00; }
.P3 { background: #dbe6fd; color: #1c449c; }
.P4 { background: #e7eaf0; color: #434e5e; }
main dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(140px, 1fr)); gap: 12px 20px; }
main svg { display: block; width: 100%; overflow: visible; fill: var(--soft); font-size: 11px; }
main svg line { stroke: var(--line); }
main svg .trend { stroke: var(--blue); stroke-width: 2; }
.blue { color: var(--blue); fill: var(--blue); }
.green { color: var(--green); fill: var(--green); }
.red { color: var(--red); fill: var(--red); }
main .legend { margin: -8px 0 14px; }
main .legend span { margin-right: 12px; }
main h1 .badge { font-size: 0.75em; }
main .strip { margin-bottom: 12px; }
@media screen and (max-width: 720px) {
	main { padding: 20px 12px; }
	main h1 { font-size: 21px; }
	main section, .tiles > div { padding: 14px; }
	.tiles { grid-template-columns: 1fr 1fr; gap: 10px; }
	.tiles b { font-size: 22px; }
	.pair { grid-template-columns: minmax(0, 1fr); }
	.figures :is(td, th) { padding-right: 4px; }
	:is(.list, .history) thead, :is(.list, .history) td:empty { display: none; }
	:is(.list, .history) tr { display: flex; flex-wrap: wrap; gap: 2px 14px; padding: 10px 0; border-top: 1px solid var(--line); }
	main :is(.list, .history) tr td { min-width: 0; padding: 0; border: 0; }
	main .list td:first-child, main .history tr td { width: 100%; }
	.list td + td { font-size: 13px; }
	.list td + td::before { content: attr(data-label) ': '; color: var(--soft); }
	.history td:first-child, .history td:last-child { color: var(--soft); }
	.wide { display: none; }
}
@page { margin: 14mm; }
@media print {
	body { background: none; }
	main { padding: 0; font-size: 12px; }
	main nav, .wide { display: none; }
	main a { color: inherit; }
	main h1 { font-size: 20px; }
	main h2 { font-size: 14px; }
	main small, main th { font-size: 11px; }
	main td { padding-block: 5px; }
	main section, .tiles > div { padding: 12px 14px; }
	.tiles b { font-size: 22px; }
}
</style>`;
