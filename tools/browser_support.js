// Checks the player against MDN's data on browsers, and fails if the oldest browsers that the manual
// names lack something that it uses. TypeScript says which interface each name belongs to. The syntax
// of the scripts is checked in eslint.config.js. Options inside a call's arguments are not checked.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";

import * as css from "css-tree";
import ts from "typescript";

const data = createRequire(import.meta.url)("@mdn/browser-compat-data");

const PLAYER = "optseg/experiment/online/player";
const OLDEST = { chrome: "97", edge: "97", firefox: "104", safari: "15.4", safari_ios: "15.4" };
const OLDEST_ON_JATOS = { ...OLDEST, firefox: "113", safari: "16.4", safari_ios: "16.4" };

// Some browsers lack these, or have them only in part. Each group says why the player still works.
const OPTIONAL = {
  "the trials then run in the window": [
    "Document.exitFullscreen",
    "Document.fullscreenElement",
    "Document.fullscreenEnabled",
    "Element.requestFullscreen",
  ],
  "it only changes the look": ["cursor", "text-size-adjust"],
  "keys.js mends the Enter that Safari reports too late": ["KeyboardEvent.isComposing"],
  "it is only wrong while several keys are held down": ["KeyboardEvent.repeat"],
  "the code can still be selected by dragging": ["user-select: all"],
};

/** Tells whether one of MDN's statements has support without a flag, from that version until today. */
function isSupported(feature, browser, version, prefixes) {
  return [feature.__compat.support[browser]].flat().some((statement) => {
    const { version_added, version_removed, flags, prefix, alternative_name } = statement;
    if (statement.partial_implementation) return false;
    if (!version_added || flags || alternative_name || (prefix && !prefixes.includes(prefix))) return false;
    if (version_removed && parseFloat(version_removed) <= parseFloat(version)) return false;
    return parseFloat(version_added.replace("≤", "")) <= parseFloat(version);
  });
}

/** Returns MDN's entry for a member of an interface, which may be listed under one of its parents. */
function memberEntry(checker, type, member) {
  // A class such as AbortSignal has a type without a name, but its prototype has one.
  const prototype = type.getProperty("prototype");
  const named = prototype ? checker.getTypeOfSymbol(prototype) : type;
  const name = (named.symbol ?? type.symbol)?.name.replace(/^Readonly|Constructor$/g, "");
  const entries = data.api[name] ?? data.javascript.builtins[name];
  const isTypedArray = /^(Ui|I)nt\d+Array$|^Float\d+Array$/.test(name);
  const members = isTypedArray ? data.javascript.builtins.TypedArray : entries;
  const names = [member, `${member}_static`, `${member.replace(/^on/, "")}_event`];
  const entry = names.map((key) => members?.[key]).find((found) => found?.__compat);
  if (entry) return [`${name}.${member}`, entry];
  const parents = type.isUnionOrIntersection() ? type.types : ((type.target ?? type).getBaseTypes() ?? []);
  return parents.map((parent) => memberEntry(checker, parent, member)).find(Boolean);
}

/** Returns the name and MDN's entry of the built-in that an identifier stands for, if it is one. */
function builtIn(program, node) {
  const checker = program.getTypeChecker();
  const { parent, text } = node;
  const isMember = ts.isPropertyAccessExpression(parent) && parent.name === node;
  if (isMember || (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent))) {
    const owner = checker.getTypeAtLocation(isMember ? parent.expression : parent.parent);
    return memberEntry(checker, checker.getApparentType(owner.getNonNullableType()), text);
  }
  const file = checker.getSymbolAtLocation(node)?.declarations?.[0]?.getSourceFile();
  if (!file || !program.isSourceFileDefaultLibrary(file)) return undefined;
  const entry = data.api[text] ?? data.api.Window[text] ?? data.javascript.builtins[text];
  return entry && [text, entry];
}

function scriptFeatures() {
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, ".");
  const program = ts.createProgram(fileNames, options);
  program.getTypeChecker(); // which links each node to its parent
  const found = [];
  function visit(node, file) {
    const [name, entry] = (ts.isIdentifier(node) && builtIn(program, node)) || [];
    if (entry) found.push({ file, name, entry, prefixes: [] });
    ts.forEachChild(node, (child) => visit(child, file));
  }
  for (const path of fileNames) visit(program.getSourceFile(path), basename(path));
  return found;
}

function styleFeatures() {
  const { properties, selectors, types } = data.css;
  const tree = css.parse(readFileSync(`${PLAYER}/player.css`, "utf-8"), { parseCustomProperty: true });
  const found = [];
  css.walk(tree, function (node) {
    if (node.type === "Atrule" && node.name === "supports") return css.walk.skip;
    const note = (name, entry) => {
      const twin = `-webkit-${this.declaration?.property}`;
      const hasTwin = this.block?.children.some(({ property }) => property === twin);
      if (entry) found.push({ file: "player.css", name, entry, prefixes: hasTwin ? ["-webkit-"] : [] });
    };
    const property = this.declaration?.property;
    if (node.type === "Declaration") note(property, properties[property]);
    if (node.type === "Identifier") {
      note(`${property}: ${node.name}`, properties[property]?.[node.name]);
    }
    if (node.type === "Function") note(`${node.name}()`, types[node.name] ?? types.color[node.name]);
    if (node.type === "Dimension") {
      const size = { s: "small", l: "large", d: "dynamic" }[/^([sld])v/.exec(node.unit)?.[1]];
      note(node.unit, types.length[size ? `viewport_percentage_units_${size}` : node.unit]);
    }
    if (node.type.startsWith("Pseudo")) note(`:${node.name}`, selectors[node.name]);
    if (node.type === "NestingSelector") note("&", selectors.nesting);
    if (node.type === "Atrule") note(`@${node.name}`, data.css["at-rules"][node.name]);
  });
  return found;
}

function missingFeatures() {
  const optional = Object.values(OPTIONAL).flat();
  const used = [...scriptFeatures(), ...styleFeatures()];
  const isOptional = (name) => optional.includes(name) || optional.includes(name.split(":")[0]);
  const needed = used.filter(({ name }) => !isOptional(name));
  return needed.flatMap(({ file, name, entry, prefixes }) =>
    Object.entries(file === "on_jatos.js" ? OLDEST_ON_JATOS : OLDEST)
      .filter(([browser, version]) => !isSupported(entry, browser, version, prefixes))
      .map(([browser, version]) => `${file} uses ${name}, which ${browser} ${version} lacks.`),
  );
}

/** boot.js lets a browser in if it has these features, so they must begin at the oldest versions. */
function wrongLimits(oldest, features) {
  return Object.entries(oldest).flatMap(([browser, version]) => {
    const first = Object.keys(data.browsers[browser].releases)
      .sort((a, b) => parseFloat(a) - parseFloat(b))
      .find((release) => features.every((entry) => isSupported(entry, browser, release, [])));
    return first === version ? [] : [`boot.js lets in ${browser} from ${first}, and not from ${version}.`];
  });
}

function wrongManual(page, { chrome, firefox, safari }) {
  const text = readFileSync(page, "utf-8").replace(/\s+/g, " ");
  const names = [`Chrome ${chrome}`, `Firefox ${firefox}`, `Safari ${safari}`];
  return names.filter((name) => !text.includes(name)).map((name) => `${page} does not name ${name}.`);
}

const { findLastIndex } = data.javascript.builtins.Array;
const faults = new Set([
  ...missingFeatures(),
  ...wrongLimits(OLDEST, [findLastIndex]),
  ...wrongLimits(OLDEST_ON_JATOS, [findLastIndex, data.api.DecompressionStream]),
  ...wrongManual("docs/online.md", OLDEST),
  ...wrongManual("docs/jatos.md", OLDEST_ON_JATOS),
]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.size ? 1 : 0;
