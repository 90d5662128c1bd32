export const COMPONENT_FILE = /\.(?:vue|svelte)$/;

/** An attribute's value may hold `>`, as in `generic="T extends Row<Id>"`. Comments are matched to be skipped. */
const SCRIPT = /<!--.*?(?:-->|$)|<script\b((?:"[^"]*"|'[^']*'|[^"'<>])*?)(?:\/>|>(.*?)(?:<\/script\s*>|$))/gis;
const SOURCE_ATTRIBUTE = /\bsrc\s*=\s*("[^"]*"|'[^']*')/i;
const MARKUP_IMPORT = /\bimport\(\s*(?:"[^"\n]*"|'[^'\n]*')\s*\)/g;

/** The code in a Vue or Svelte component as one module, under a name whose extension gives its language. */
export function scriptOf(path: string, text: string): { path: string; text: string } {
  const scripts: string[] = [];
  let language = "ts";
  const markup = text.replace(SCRIPT, (_, attributes: string = "", body: string = "") => {
    const source = SOURCE_ATTRIBUTE.exec(attributes)?.[1];
    if (/\blang\s*=\s*["']?[jt]sx/i.test(attributes)) language = "tsx";
    scripts.push(source ? `import ${source};` : body);
    return "";
  });
  return { path: `${path}.${language}`, text: [...scripts, ...(markup.match(MARKUP_IMPORT) ?? [])].join("\n;") };
}
