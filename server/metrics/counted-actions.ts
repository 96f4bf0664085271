import { Actions } from '../actions/actions';
import type { Metrics } from './metrics';

export class CountedActions extends Actions {
  constructor(
    private readonly metrics: Metrics,
    ...parts: ConstructorParameters<typeof Actions>
  ) {
    super(...parts);
  }

  override async run(...call: Parameters<Actions['run']>): ReturnType<Actions['run']> {
    const results = await super.run(...call);
    this.metrics.countResults(call[0].action, results);
    return results;
  }
}
