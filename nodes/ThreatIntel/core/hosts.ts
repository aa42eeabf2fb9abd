/** Whether a host name is one of the domains, or lies under one. */
export function isUnder(domains: ReadonlySet<string>, hostName: string): boolean {
	if (domains.size === 0) return false;
	const name = hostName.toLowerCase();
	for (let dot = name.length, labels = 0; dot > 0 && labels < 10; labels++) {
		dot = name.lastIndexOf('.', dot - 1);
		if (domains.has(name.slice(dot + 1))) return true;
	}
	return false;
}
