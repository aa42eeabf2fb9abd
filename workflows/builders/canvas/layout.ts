import type { INode } from 'n8n-workflow';
import type { Step } from './nodes';

const GRID = 16;
const CELL = { width: 224, height: 192 };
const NOTE = { margin: 32, characterWidth: 7.2, lineHeight: 20, grey: 7 };

/** A grey sticky note. It starts in its cell, and is as high as its text needs. */
export interface Note {
	markdown: string;
	columns: number;
}

export const note = (markdown: string, columns = 2): Note => ({ markdown, columns });

/** An empty cell. */
export const _ = undefined;

/** The canvas as it is seen: rows of cells. */
export type Rows = Array<Array<Step | Note | undefined>>;

type Placed = Omit<INode, 'id'>;

function sizeOf({ markdown, columns }: Note) {
	const width = columns * CELL.width - NOTE.margin;
	const perLine = (width - 2 * NOTE.margin) / NOTE.characterWidth;
	const lines = markdown
		.split('\n')
		.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / perLine)), 0);
	return { width, height: Math.ceil((lines * NOTE.lineHeight + 2 * NOTE.margin) / GRID) * GRID };
}

function sticky(name: string, text: Note, top: number, left: number, color?: number): Placed {
	return {
		name,
		type: 'n8n-nodes-base.stickyNote',
		typeVersion: 1,
		position: [left - NOTE.margin, top],
		parameters: { content: text.markdown, ...sizeOf(text), ...(color && { color }) },
	};
}

/** Gives each step and note its position, with the setup note above them all. */
export function layOut(setup: string, rows: Rows): Placed[] {
	const setupNote = note(setup, 4);
	const cells = rows.flatMap((cellsOfRow, row) =>
		cellsOfRow.flatMap((cell, column): Placed[] => {
			const [left, top] = [column * CELL.width, row * CELL.height];
			if (!cell) return [];
			if ('markdown' in cell) return [sticky(`Note ${row + 1}.${column + 1}`, cell, top, left, NOTE.grey)];
			const placed = { ...cell, position: [left, top] satisfies INode['position'] };
			delete placed.blanks;
			delete placed.holdsSettings;
			return [placed];
		}),
	);
	return [sticky('Setup', setupNote, -sizeOf(setupNote).height - 2 * NOTE.margin, 0), ...cells];
}
