import type { Rule } from './rule';

/* Fields that say nothing of which leak it is. Knowing them decides what is shown, and no key depends on them. */

const NOT_THE_RECORDS = 'user account device os domain holder cookie password';

export const HARMLESS_RULES: Rule[] = [
	{
		fact: 'foundAt',
		form: 'time',
		endings:
			'first found, first found time, first seen, first seen time, ? first, found, found time, seen, seen time, published, published time, ^time, ^doc time',
		notNamed: 'last',
		notUnder: NOT_THE_RECORDS,
	},
	{ fact: 'category', form: 'term', endings: 'label, label name, bucket' },
	{ fact: 'victimId', form: 'id', endings: 'user id, account id, identity id' },
	{
		fact: 'role',
		form: 'term',
		endings: 'role, user type, account type, credential type, login type, identity type',
	},
	{
		fact: 'figure',
		form: 'time',
		endings: 'time, found, published, seen, expiry, first, last',
		notUnder: 'private',
		inSecrets: true,
	},
	{ fact: 'figure', form: 'count', endings: 'length, strength, rating, expiry', inSecrets: true },
	{
		fact: 'figure',
		form: 'count',
		endings: 'port, grade, price, network, status, status code, app code, count user, count credential',
	},
	{
		fact: 'figure',
		form: 'flag',
		endings: 'flag, masked, has ?, has user, has malware, has infection',
		inSecrets: true,
	},
	{ fact: 'other', form: 'term', endings: 'type, strength, samesite, software', inSecrets: true },
	{ fact: 'other', form: 'text', endings: 'cookie path', inSecrets: true },
	{
		fact: 'other',
		form: 'term',
		endings:
			'grade, grade code, place code, price, price code, brand, brand name, algorithm, status, rating, rating name, caption',
	},
	{
		fact: 'otherId',
		form: 'id',
		endings:
			'malware id, family id, threat id, domain id, card id, credential id, doc id, actor id, site id, app id, network id, software id',
	},
	{
		fact: 'other',
		form: 'name',
		endings:
			'^name, user name, user title, given, actor, actor name, os, os name, software, software name, place, place name, network, network name, bank, bank name, device login, device user, os login, os user, email login',
	},
	{
		fact: 'other',
		form: 'text',
		endings:
			'malware path, infection path, file path, log path, breach description, source description, leak description, os rating, software rating, malware rating',
	},
	{ fact: 'other', form: 'site', endings: 'url, domain, subdomain, host, hostname, site, c2, reference' },
	{ fact: 'other', form: 'ip', endings: 'ip, ip address' },
];
