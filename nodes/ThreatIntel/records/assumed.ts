import { ACCOUNT } from './identity/v1';
import { names } from './identity/reader/names';

/**
 * The usual names of fields that are looked up as they are, best first, in lower case and without separators.
 * Credentials and cards are read by the words in their names: see parse/vocabulary.ts.
 */
export const FIELD_NAMES = {
	account: ACCOUNT,
	source: names('source sourcename breach breachname leakname malware malwarefamily stealer'),
	device: names('device devicename computername machinename machineid'),
	severity: names('severity baseseverity risk risklevel criticality riskscore'),
	foundAt: names('createdat discoveredat detectedat firstseen firstseenat addedat indexedat'),
	/** For a record that does not say when it was found. */
	otherTime: names(
		'leakedat leakdate breachdate compromisedat datecompromised publishedat observedat timestamp date',
	),
	expiry: names('expirydate expiry expirationdate expdate exp'),
	documentPlace: names('path filepath url'),
};
