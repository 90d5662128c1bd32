import { dig } from "../../base/documents/conform.js";
import { type Api, PAGE } from "./api.js";
import type { Client } from "./client.js";

/** The App's installations that are not suspended. `app` must authenticate as the App itself. */
export async function installationsOf(app: Client): Promise<{ id: number; owner: string }[]> {
  const found: { id: number; owner: string }[] = [];
  for (let page = 1, more = true; more; page += 1) {
    const { data } = await app.rest.apps.listInstallations({ per_page: PAGE, page });
    for (const { id, account, suspended_at } of data)
      if (!suspended_at) found.push({ id, owner: String(dig(account, "login") ?? "") });
    more = data.length === PAGE;
  }
  return found;
}

/** An installation's repositories, without archived and disabled ones. */
export async function repositoriesOf(api: Api): Promise<{ name: string; isPrivate: boolean; mayBeEmpty: boolean }[]> {
  const listed = await api.pages(
    "repositories",
    ({ headers, page, per_page }) =>
      api.rest.apps.listReposAccessibleToInstallation({ page, per_page, ...(headers && { headers }) }),
    ({ repositories }) =>
      repositories.map((repo) =>
        repo.archived || repo.disabled
          ? []
          : [{ name: repo.full_name, isPrivate: repo.private, mayBeEmpty: !repo.size }],
      ),
  );
  return listed.flat();
}
