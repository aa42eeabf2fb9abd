import axios from 'axios';

export interface Owner {
	email: string;
	password: string;
}

/** The API that n8n's editor uses, with the owner's session. */
export class Rest {
	private cookie = '';

	constructor(private readonly url: string) {}

	async request<Result>(method: string, path: string, body?: object): Promise<Result> {
		return (await this.send<{ data: Result }>(method, `/rest${path}`, body)).data;
	}

	/** What the editor loads from outside the API, such as `/types/nodes.json` or an icon. */
	file<Content>(path: string): Promise<Content> {
		return this.send('GET', path);
	}

	async setUpOwner(owner: Owner): Promise<void> {
		await this.request('POST', '/owner/setup', { ...owner, firstName: 'Local', lastName: 'Owner' });
	}

	/** The session outlasts a restart. n8n allows only five logins a minute. */
	async logIn({ email, password }: Owner): Promise<void> {
		await this.request('POST', '/login', { emailOrLdapLoginId: email, password });
	}

	private async send<Reply>(method: string, path: string, body?: object): Promise<Reply> {
		const response = await axios
			.request<Reply>({
				method,
				url: `${this.url}${path}`,
				data: body,
				// A kept connection would be dead after a restart.
				headers: { cookie: this.cookie, connection: 'close' },
				proxy: false,
				timeout: 120_000,
				validateStatus: null,
			})
			.catch((error: Error) => {
				// Axios errors hold sockets, which a test's report can't print.
				throw new Error(`n8n didn't answer ${method} ${path}: ${error.message}`);
			});
		if (response.status >= 400) {
			throw new Error(
				`n8n answered ${method} ${path} with ${response.status}: ${JSON.stringify(response.data)}`,
			);
		}
		const session = response.headers['set-cookie']?.find((cookie) => cookie.startsWith('n8n-auth='));
		this.cookie = session?.split(';')[0] ?? this.cookie;
		return response.data;
	}
}
