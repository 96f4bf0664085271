import { StringDecoder } from 'node:string_decoder';

const OPEN_ARRAY = 0x5b;
const IN_ITEMS = 2;
const IN_METADATA = 4;
const MANAGED_FIELDS = '"managedFields":';

/**
 * Cuts a list's JSON into its items as it arrives. Parsed one by one they die young, where a whole page would be
 * copied by the garbage collector and would hold up every request meanwhile.
 */
export class ListSplitter {
  /** The list's text without its items. */
  envelope = '';
  private readonly decoder = new StringDecoder();
  private item = '';
  private depth = 0;
  private inString = false;
  private escaped = false;
  private inItems = false;
  private skipping = false;

  /** Managed fields are half of a Pod's bytes, and need not be parsed if nobody reads them. */
  constructor(
    private readonly onItem: (json: string) => void,
    private readonly skipManagedFields = false,
  ) {}

  feed(bytes: Buffer): void {
    const { length } = bytes;
    let { depth, inString } = this;
    let from = 0;
    let index = this.escaped ? 1 : 0;
    // This loop sees every byte of the cluster. Named constants would each cost a load, so it has literals.
    while (index < length) {
      if (inString) {
        const byte = bytes[index++];
        if (byte === 0x22 /* " */) inString = false;
        else if (byte === 0x5c /* \ */) index++;
        continue;
      }
      // Setting this bit turns square brackets into braces.
      const byte = (bytes[index] as number) | 0x20;
      if (byte === 0x22 /* " */) inString = true;
      else if (byte === 0x7b /* { */ && depth++ <= 4 /* IN_METADATA */)
        from = this.open(bytes, from, index, depth - 1);
      else if (byte === 0x7d /* } */ && --depth <= 4) from = this.close(bytes, from, index, depth);
      index++;
    }
    if (!this.inItems) this.envelope += this.text(bytes, from, length);
    else if (depth > IN_ITEMS && !this.skipping) this.item += this.text(bytes, from, length);
    this.depth = depth;
    this.inString = inString;
    this.escaped = index > length;
  }

  private text(bytes: Buffer, from: number, to: number): string {
    return this.decoder.write(bytes.subarray(from, to));
  }

  /** `open` and `close` get the depth outside the bracket, and return where the text not yet taken begins. */
  private open(bytes: Buffer, from: number, index: number, depth: number): number {
    const isArray = bytes[index] === OPEN_ARRAY;
    if (depth === 1 && isArray) {
      this.envelope += this.text(bytes, from, index + 1);
      this.inItems = true;
    } else if (this.inItems && depth === IN_ITEMS) {
      return index;
    } else if (
      this.inItems &&
      depth === IN_METADATA &&
      isArray &&
      this.skipManagedFields &&
      bytes.toString('latin1', index - MANAGED_FIELDS.length, index) === MANAGED_FIELDS
    ) {
      this.item += this.text(bytes, from, index + 1);
      this.skipping = true;
    }
    return from;
  }

  private close(bytes: Buffer, from: number, index: number, depth: number): number {
    if (!this.inItems) return from;
    if (depth === IN_ITEMS) {
      const json = this.item + this.text(bytes, from, index + 1);
      this.item = '';
      this.onItem(json);
    } else if (depth === 1) {
      this.inItems = false;
    } else if (this.skipping) {
      this.skipping = false;
    } else {
      return from;
    }
    return index;
  }
}
