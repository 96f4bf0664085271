export interface YamlLine {
  /** Indentation and list dashes. */
  lead: string;
  /** With its colon. */
  key: string;
  value: string;
  /** A number, boolean or null. */
  isLiteral: boolean;
}

const LINE = /^( *(?:- )*)((?:"[^"]*"|[^\s"'#]\S*):(?= |$))?(.*)$/s;

/** Splits block-style YAML for highlighting. The parts of a line always add up to the line. */
export function yamlLines(yaml: string): YamlLine[] {
  let blockDepth = Infinity;
  return yaml.split('\n').map((line) => {
    const depth = line.search(/\S/);
    if (depth === -1 || depth > blockDepth) return { lead: '', key: '', value: line, isLiteral: false };
    const [, lead = '', key = '', value = ''] = LINE.exec(line) ?? [];
    blockDepth = /^ ?[|>][+-]?\d?$/.test(value) ? (key ? lead.length : depth) : Infinity;
    return { lead, key, value, isLiteral: /^ ?(true|false|null|-?\d+(\.\d+)?)$/.test(value) };
  });
}
