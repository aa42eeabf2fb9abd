export interface MaskRules {
	/** Whether the record comes from a criminal's dump, and not from a scan. */
	isLeak: boolean;
	/** Whether a hash in it is a file's, and not a password's. */
	hashesAreFiles?: boolean;
	/** Further secret fields, by name or dotted path. */
	secretFields?: string[];
}

/** What masking does with a value. */
export type Meaning =
	/** Hidden, here and wherever the record repeats it. */
	| 'secret'
	/** Hidden here only. */
	| 'unknown'
	| 'card'
	/** Cut to what the masked card number shows. */
	| 'bin'
	/** These three are shown, less any secret in them. */
	| 'id'
	| 'descriptive'
	| 'other';
