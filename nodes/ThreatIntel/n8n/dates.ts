import type { INodeProperties } from 'n8n-workflow';
import { onlyWhere } from '../versions';

const ZONE_HINTS = {
	utc: 'In UTC, unless it has an offset',
	workflow: "In the workflow's time zone, unless it has an offset",
};

/** A date parameter once for each version, since the picker itself shows no time zone. */
export const dateFields = (field: INodeProperties): INodeProperties[] =>
	Object.entries(ZONE_HINTS).map(([zone, hint]) =>
		onlyWhere(({ dateZone }) => dateZone === zone, { ...field, hint }),
	);
