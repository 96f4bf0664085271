import { ACTION_INFO } from '@/model/api/actions';
import { Dialog, DialogBody } from '../ui/dialog';
import type { FlowRequest } from './flow-request';

export default function ActionDialog({ request, onClose }: { request: FlowRequest; onClose: () => void }) {
  const { label, meaning } = ACTION_INFO[request.action];
  return (
    <Dialog title={label} onClose={onClose}>
      <DialogBody>{meaning}</DialogBody>
    </Dialog>
  );
}
