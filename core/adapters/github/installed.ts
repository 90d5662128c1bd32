import { dig } from "../../base/documents/conform.js";
import { type Api, PAGE } from "./api.js";
import type { Client } from "./client.js";

type Installation = { id: number; owner: string; installedAt: string };

/** The App's installations that are not suspended. `app` must authenticate as the App itself. */
export async function installationsOf(app: Client): Promise<Installation[]> {
  const found: Installation[] = [];
  for (let page = 1, more = true; more; page += 1) {
    const { data } = await app.rest.apps.listInstallations({ per_page: PAGE, page });
    for (const { id, account, suspended_at, created_at: installedAt } of data)
      if (!suspended_at) found.push({ id, owner: String(dig(account, "login") ?? ""), installedAt });
    more = data.length === PAGE;
  }
  return found;
}

/** An installation's repositories, without archived and disabled ones. */
export function repositoriesOf(api: Api): Promise<{ id: number; name: string; isPrivate: boolean }[]> {
  return api.pages(
    "repositories",
    ({ owner: _, repo: __, ...paging }) => api.rest.apps.listReposAccessibleToInstallation(paging),
    {},
    ({ repositories }) =>
      repositories
        .filter(({ archived, disabled }) => !archived && !disabled)
        .map((repo) => ({ id: repo.id, name: repo.full_name, isPrivate: repo.private })),
  );
}

/** The last hundred webhooks for repositories that GitHub could not deliver. */
export async function failedDeliveries(
  app: Client,
): Promise<{ key: string; installation: number; repository: number }[]> {
  const { data } = await app.rest.apps.listWebhookDeliveries({ per_page: PAGE, status: "failure" });
  return data.flatMap(({ guid, delivered_at, installation_id: installation, repository_id: repository }) =>
    installation && repository
      ? { key: `${guid} ${delivered_at}`, installation: Number(installation), repository: Number(repository) }
      : [],
  );
}
