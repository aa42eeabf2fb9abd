import { card } from './card';
import { credential } from './credential';
import { cve } from './cve';
import { document } from './document';
import { host } from './host';
import { port } from './port';
import { ransomware } from './ransomware';
import { subdomain } from './subdomain';
import { vulnerability } from './vulnerability';

export const KINDS = { credential, card, vulnerability, document, cve, host, port, subdomain, ransomware };
