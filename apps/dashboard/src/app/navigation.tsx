import { Link, useLocation } from 'react-router';
import { useSession } from '../session/session.ts';
import { PATHS } from './paths.ts';
import { getNavigationItems } from './navigation-items.ts';
import './navigation.css';

export function Navigation() {
  const { can } = useSession();
  const { pathname } = useLocation();
  const allowedItems = getNavigationItems(can);
  const groups = Map.groupBy(allowedItems, (item) => item.group);
  // The run page has no navigation item, so the Maps item is highlighted.
  const current =
    allowedItems.find((item) => pathname.startsWith(item.path))?.path ??
    (pathname.startsWith(PATHS.run('')) ? PATHS.maps : undefined);

  return (
    <nav className="navigation" aria-label="Main">
      {[...groups].map(([group, items]) => (
        <div key={group} role="group" aria-label={group}>
          <p className="wide-only">{group}</p>
          {items.map(({ path, label, icon: Icon }) => (
            <Link
              key={path}
              className="navigation-link"
              to={path}
              aria-current={path === current ? 'page' : undefined}
            >
              <Icon />
              {label}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}
