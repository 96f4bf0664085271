import type { Setting } from '../objects/types';

type Of<T extends Setting['type']> = Extract<Setting, { type: T }>;

/** Queues, flavors and the like, which rows refer to by name. */
export class Settings {
  private readonly byType = new Map<string, Map<string, Setting>>();

  private table(type: string): Map<string, Setting> {
    const table = this.byType.get(type) ?? new Map<string, Setting>();
    this.byType.set(type, table);
    return table;
  }

  get<T extends Setting['type']>(type: T, name: string, namespace = ''): Of<T> | undefined {
    return this.table(type).get(`${namespace}/${name}`) as Of<T> | undefined;
  }

  all<T extends Setting['type']>(type: T): Of<T>[] {
    return [...this.table(type).values()] as Of<T>[];
  }

  *objects(): Iterable<Setting> {
    for (const table of this.byType.values()) yield* table.values();
  }

  /** Returns what it replaces. */
  set(setting: Setting): Setting | undefined {
    const previous = this.get(setting.type, setting.name, setting.namespace);
    this.table(setting.type).set(`${setting.namespace}/${setting.name}`, setting);
    return previous;
  }

  /** Leaves alone a newer object of the same name. */
  delete({ type, name, namespace, uid }: Setting): void {
    if (this.get(type, name, namespace)?.uid === uid) this.table(type).delete(`${namespace}/${name}`);
  }
}
