import { Html } from "../../base/html.js";

export const STATUS_STYLE: Html = new Html(`
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1c2128; --faint: #57606a; --line: #d5dae0;
  --passed: #17753a; --waiting: #8a5d00; --refused: #c5222c; --undecided: #a84400; --band: #8fd4a4; --frozen: #0b62c4;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171c23; --ink: #e4e9ef; --faint: #9aa4b0; --line: #303841;
    --passed: #56c271; --waiting: #dcae45; --refused: #ff7b72; --undecided: #f39a52; --band: #25633a; --frozen: #6cb2ff;
  }
}
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 56rem; margin: auto; padding: 1.5rem 1rem 3rem; }
h1 { margin: 0; font-size: 1.5rem; }
h2 { margin: 1.75rem 0 .5rem; font-size: 1.05rem; }
h3 { display: flex; align-items: baseline; gap: .75rem; justify-content: space-between; margin: 0; font-size: 1rem; }
p, ul { margin: .35rem 0 0; }
a { color: inherit; }
code { font: .88em ui-monospace, monospace; }
article { margin: .5rem 0; padding: .75rem 1rem; background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
svg { display: block; width: 100%; height: 18px; margin-top: .5rem; border-radius: 4px; }
dl { display: grid; grid-template-columns: 6rem 1fr; gap: .35rem 1rem; margin: .5rem 0 0; }
dd { margin: 0; }
summary { cursor: pointer; }
summary h2 { display: inline-block; }
article h2 { margin: 0; }
dd ul { padding-left: 1.1rem; }
dd p, dd ul, pre { font-size: .9rem; }
pre { margin: .25rem 0 0; padding: .35rem .5rem; background: var(--page); border-radius: 4px; white-space: pre-wrap; }
nav { display: flex; flex-wrap: wrap; gap: .5rem; margin: .5rem 0; }
.count { padding: .35rem .75rem; background: var(--card); border: 1px solid var(--line); border-radius: 8px; text-decoration: none; }
.table { overflow-x: auto; overflow-wrap: normal; font-size: .9rem; }
th, td { padding: .15rem 1rem .15rem 0; text-align: left; }
dd h3 { display: block; margin-top: .5rem; font-size: .9rem; }
dd summary { margin-top: .25rem; color: var(--faint); font-size: .88rem; }
:focus-visible { outline: 2px solid var(--frozen); outline-offset: 2px; }
[role=alert] { border-color: var(--refused); }
.prose { max-width: 42rem; }
.prose p, .prose li, label { margin-top: .75rem; }
label { display: block; }
input:not([type=checkbox]), textarea { display: block; box-sizing: border-box; width: 100%; padding: .4rem; font: inherit; }
button { margin-top: 1rem; padding: .4rem 1rem; font: inherit; }
.faint { color: var(--faint); font-size: .88rem; }
.axis { display: flex; justify-content: space-between; }
.state { font-weight: 600; white-space: nowrap; }
.passed, .green { color: var(--passed); }
.waiting { color: var(--waiting); }
.refused, .red { color: var(--refused); }
.undecided { color: var(--undecided); }
.frozen { color: var(--frozen); fill: var(--frozen); }
rect.green { fill: var(--band); }
rect.red { fill: var(--refused); }
rect.unknown { fill: var(--line); }
@media (max-width: 34rem) { dl { display: block; } dd { margin-bottom: .5rem; } }
`);
