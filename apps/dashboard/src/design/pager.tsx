import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useEffect, useEffectEvent } from 'react';
import { formatNumber } from '../text/numbers.ts';
import { IconButton } from './button.tsx';

interface PagerProps {
  listing: { page: number; limit: number; total: number };
  onPage: (page: number, options?: { replace: boolean }) => void;
}

/**
 * Pagination footer. Navigates to the last page if `page` is out of range, such as after a
 * deletion.
 */
export function Pager({ listing: { page, limit, total }, onPage }: PagerProps) {
  const lastPage = Math.max(1, Math.ceil(total / limit));

  const navigateToLastPage = useEffectEvent(() => onPage(lastPage, { replace: true }));
  useEffect(() => {
    if (page > lastPage) navigateToLastPage();
  }, [page, lastPage]);

  if (total === 0 || page > lastPage) return null;
  const first = (page - 1) * limit + 1;
  const last = Math.min(total, page * limit);
  return (
    <div className="card-footer">
      <span className="figure">
        {formatNumber(first)}–{formatNumber(last)} of {formatNumber(total)}
      </span>
      <div className="cluster">
        <IconButton
          label="Previous page"
          icon={ChevronLeft}
          repeatable
          disabledReason={page === 1 && 'This is the first page.'}
          onClick={() => onPage(page - 1)}
        />
        <IconButton
          label="Next page"
          icon={ChevronRight}
          repeatable
          disabledReason={page === lastPage && 'This is the last page.'}
          onClick={() => onPage(page + 1)}
        />
      </div>
    </div>
  );
}
