// Bluesky's own directory, PDS and AppView.
import { TestNetwork } from '@atproto/dev-env'

await TestNetwork.create({ dbPostgresSchema: 'layercrawl', plc: { port: 2582 }, pds: { port: 2583 }, bsky: { port: 2584 } })
console.log('ready')
