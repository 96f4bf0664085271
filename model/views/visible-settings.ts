import type { Settings } from '../join/settings';
import type { Sees } from '../join/subject';
import type { Setting } from '../objects/types';

/** The settings that both Gatehouse and one user may read. */
export class VisibleSettings {
  constructor(
    private readonly settings: Settings,
    private readonly covered: Sees,
    private readonly may: Sees,
  ) {}

  /** Whether a missing one means that there is none. */
  sees(type: Setting['type'], namespace = ''): boolean {
    return this.covered(type, namespace) && this.may(type, namespace);
  }

  get<T extends Setting['type']>(type: T, name: string, namespace = '') {
    return this.may(type, namespace) ? this.settings.get(type, name, namespace) : undefined;
  }

  all<T extends Setting['type']>(type: T) {
    return this.settings.all(type).filter(({ namespace }: Setting) => this.may(type, namespace));
  }
}
