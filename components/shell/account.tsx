'use client';

import { LogOut } from 'lucide-react';
import { useLink, useStatus } from '../live/hooks';
import { withBase } from '../live/urls';
import { IconButton } from '../ui/button';

/** All ServiceAccounts begin alike, so that part goes, and the namespace gives way before the name does. */
function UserName({ user }: { user: string }) {
  const [, namespace, name = user] = /^system:serviceaccount:([^:]+):(.+)$/.exec(user) ?? [];
  return (
    <span title={user} className="flex max-w-40 min-w-0 text-muted max-md:hidden xl:max-w-80">
      {namespace && (
        <>
          <span className="min-w-6 truncate">{namespace}</span>/
        </>
      )}
      <span className={namespace ? 'max-w-32 shrink-0 truncate xl:max-w-64' : 'truncate'}>{name}</span>
    </span>
  );
}

export function Account() {
  const user = useStatus()?.user;
  const link = useLink();
  // Once the session has ended, "Sign out" could only end someone else's.
  if (!user || link?.state === 'signed-out') return null;
  return (
    <form
      method="post"
      action={withBase('/auth/sign-out')}
      className="ml-1 flex items-center gap-1 sm:border-l sm:pl-3"
    >
      <UserName user={user} />
      <IconButton type="submit" icon={LogOut} label="Sign out" />
    </form>
  );
}
