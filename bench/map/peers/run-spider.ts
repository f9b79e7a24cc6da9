import { Website } from '@spider-rs/spider-rs';

const [origin = ''] = process.argv.slice(2);
const website = new Website(origin);
await website.crawl();
process.stdout.write(`${website.getLinks().join('\n')}\n`, () => process.exit());
