import { Readable } from 'node:stream';
import { parse } from 'node-html-parser';
import { toSearch } from '../../src/dashboard/query';
import { serve } from '../../src/dashboard/serve';
import { readSettings } from '../../src/dashboard/settings';
import { issueCode } from '../../src/dashboard/visits';
import { CISO } from './story';

export const AUDITOR = 'auditor@example.com';
export const APPROVER = 'it-lead@example.com';
export const SIGN_IN_URL = 'https://n8n.example.com/form/threat-intel-main';

const SETTINGS = {
	deciders: `The CISO <${CISO.toUpperCase()}>`,
	viewers: `${AUDITOR};`,
	approvers: APPROVER,
	maxExceptionDays: 90,
};

const tidy = (words) => words.replace(/\s+/g, ' ').trim();

/** What a browser would send of a form as it stands. */
function fieldsOf(form) {
	const fields = new URLSearchParams();
	for (const control of form.querySelectorAll('input, textarea, select')) {
		const { name, type, value = '' } = control.attributes;
		if (control.tagName === 'TEXTAREA') fields.append(name, control.text);
		else if (control.tagName === 'SELECT')
			fields.append(name, control.querySelector('[selected]')?.getAttribute('value') ?? '');
		else if (!['checkbox', 'radio'].includes(type) || control.hasAttribute('checked'))
			fields.append(name, value);
	}
	return fields;
}

/** A reply, read as a person reads it. */
class Shown {
	readonly body;
	readonly root;

	constructor(
		private readonly visitor,
		readonly address,
		readonly status,
		readonly headers,
		/** As the body was sent. */
		readonly parts,
	) {
		this.body = parts.join('');
		this.root = parse(headers['content-type']?.startsWith('text/html') ? this.body : '');
	}

	get text() {
		return tidy(this.root.querySelector('main')?.structuredText ?? '');
	}

	all(selector) {
		return this.root.querySelectorAll(selector).map((element) => tidy(element.structuredText));
	}

	get notices() {
		return this.all('[role=status], [role=alert]').join(' ');
	}

	get ticked() {
		return this.root.querySelectorAll('[name=item][checked]').map((box) => box.getAttribute('aria-label'));
	}

	addressOf(linkText) {
		return this.root
			.querySelectorAll('a')
			.find((link) => tidy(link.text).includes(linkText))
			?.getAttribute('href');
	}

	follow(linkText) {
		return this.visitor.request(this.addressOf(linkText).replace(/#.*/, ''));
	}

	form(action) {
		return this.root.querySelector(`[name=action][value=${action}]`)?.closest('form');
	}

	/** Fills in a form and sends it. `tick` has a part of the label of each row to tick. */
	submit(action, { tick = [], ...typed } = {}, request = {}) {
		const form = this.form(action);
		const fields = fieldsOf(form);
		for (const [name, value] of Object.entries(typed)) fields.set(name, value);
		for (const box of form.querySelectorAll('[type=checkbox][name=item]'))
			if (tick.some((part) => box.getAttribute('aria-label').includes(part)))
				fields.append('item', box.getAttribute('value'));
		return this.visitor.request(form.getAttribute('action'), {
			method: 'POST',
			body: String(fields),
			...request,
		});
	}
}

/** A browser with no socket between it and the request handler. It follows redirects within the dashboard. */
class Visitor {
	cookie = '';
	key = undefined;
	/** Each `Set-Cookie` that it was sent. */
	readonly cookiesSet = [];

	constructor(private readonly scene) {}

	async request(
		search,
		{ method = 'GET', body = '', headers = {}, dashboard = this.scene.dashboard() } = {},
	) {
		const sent = { cookie: this.cookie, origin: 'null', 'sec-fetch-site': 'same-origin', ...headers };
		const reply = await serve(dashboard, { method, search, body, headers: sent });
		for (const cookie of reply.headers['set-cookie'] ?? []) {
			this.cookiesSet.push(cookie);
			if (!cookie.includes('Max-Age=0')) this.cookie = cookie.split(';')[0];
		}
		const { location } = reply.headers;
		if (location?.startsWith('?')) return await this.request(location, { dashboard });
		return new Shown(this, search, reply.status, reply.headers, await Readable.from(reply.body).toArray());
	}

	/** As after Continue on n8n's form. */
	async signIn(email, query = {}) {
		const shown = await this.request(toSearch({ ...query, code: await this.scene.codeFor(email) }));
		this.key = new URLSearchParams(shown.address).get('visit');
		return shown;
	}

	open(query = {}) {
		return this.request(toSearch({ ...query, visit: this.key }));
	}

	/** Every page of a list, as Next leads through it. */
	async everyPage(query) {
		const pages = [await this.open(query)];
		while (pages.at(-1).addressOf('Next')) pages.push(await pages.at(-1).follow('Next'));
		return pages;
	}
}

/** Gives each test a Dashboard node on the tenant, whose `settings` may be changed at any time. */
export function useDashboard(tenant) {
	const scene = {
		settings: undefined,
		zone: undefined,
		faults: undefined,

		dashboard: () => ({
			id: 'workflow node',
			pagesUrl: 'https://n8n.example.com/webhook/threat-intel/workflow',
			signInUrl: SIGN_IN_URL,
			formCookiePath: '/form-waiting',
			settings: readSettings((name) => scene.settings[name]),
			zone: scene.zone,
			openStore: async () => tenant.store,
			logFault: (fault) => scene.faults.push(fault.message),
		}),

		codeFor: (email, dashboardId = 'workflow node') => issueCode(tenant.store.db, dashboardId, email),

		stranger: () => new Visitor(scene),

		async visitor(email = CISO) {
			const visitor = new Visitor(scene);
			await visitor.signIn(email, { page: 'approvals' });
			return visitor;
		},
	};
	beforeEach(() => Object.assign(scene, { settings: { ...SETTINGS }, zone: 'UTC', faults: [] }));
	return scene;
}
