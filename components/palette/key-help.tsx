import { Kbd } from '../ui/badge';
import { Dialog, DialogBody } from '../ui/dialog';

const KEYS: [meaning: string, keys: string[]][] = [
  ['Find a job or a command', ['Ctrl K', '⌘ K']],
  ['Search the table', ['/']],
  ['Next job', ['j', '↓']],
  ['Previous job', ['k', '↑']],
  ['First or last job', ['Home', 'End']],
  ['Open the job', ['Enter']],
  ['Select the job', ['x', 'Space']],
  ['Show the changes that were held back', ['r']],
  ['Close, or clear the selection', ['Esc']],
  ['List these keys', ['?']],
];

export default function KeyHelp({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <DialogBody>
        <dl className="flex flex-col gap-2">
          {KEYS.map(([meaning, keys]) => (
            <div key={meaning} className="flex items-center justify-between gap-3">
              <dt>{meaning}</dt>
              <dd className="flex gap-1">
                {keys.map((key) => (
                  <Kbd key={key}>{key}</Kbd>
                ))}
              </dd>
            </div>
          ))}
        </dl>
      </DialogBody>
    </Dialog>
  );
}
