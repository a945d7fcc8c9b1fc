identity: {id: profile.id, main: profile.main, aliases: profile.aliases}
node:
  name: profile.name
  username: profile.username
  bio: profile.bio
  followers: profile.followers
  following: {field: profile.following, as: integer}
  post_count: {field: profile.post_count, as: integer}
  created_at: {field: profile.created_at, as: time}
  verified: profile.verified
  account_type: profile.type
  url: profile.url
  urls: profile.links
  verified_urls: profile.verified_links
accounts:
  each: others
  id: account
  identity: {id: id, main: main, aliases: aliases}
  properties:
    name: name
    username: username
    bio: bio
    followers: followers
    following: {field: following, as: integer}
    post_count: {field: post_count, as: integer}
    created_at: {field: created_at, as: time}
    verified: verified
    urls: links
messages:
  - each: posts
    id: id
    members: members
    urls: all_links
    properties:
      title: title
      text: text
      published_at: time
      created_at: {field: created_at, as: time}
      indexed_at: {field: indexed_at, as: time}
      language: language
      url: url
      hashtags: hashtags
      views: views
      likes: {field: likes, as: integer}
      comments: {field: comments, as: integer}
      shares: {field: shares, as: integer}
      signature: signature
      advert: advert
      service: service
      forwarded: forwarded
      forwarded_from_name: forwarded_from_name
  # What is passed on or quoted shows its text, so that filters can judge it before it is fetched.
  - each: originals
    id: {field: id, as: message, author: author}
    stub: true
    urls: links
    properties: {title: title, text: text, published_at: time, language: language, url: url, hashtags: hashtags}
edges:
  - target:
      - {field: follows, type: follow}
      - {field: links, as: url, type: link}
      - {field: profile.links, as: url, type: profile_link}
      - {field: profile.accounts, type: profile_link}
      - {field: profile.on_mastodon, layer: mastodon, type: profile_link}
      - {field: profile.verified_links, as: url, type: verified_link}
      - {field: profile.moved_to, type: moved_to}
  - source: followers
    target: {field: $node_name, type: follow}
  - each: others
    source: account
    target: {field: links, as: url, type: profile_link}
  # A repost that is no message of its own.
  - each: reposts
    target: {field: id, as: message, author: author, type: repost}
    properties: {published_at: time}
  - each: posts
    source: {field: id, as: message}
    target:
      - {field: mentions, type: mention}
      - {field: links, as: url, type: link}
      - {field: forwarded_links, as: url, type: forwarded_link}
      - {field: reply_to.id, as: message, author: reply_to.author, type: reply}
      - {field: quote_of.id, as: message, author: quote_of.author, type: quote}
      - {field: repost_of.id, as: message, author: repost_of.author, type: repost}
      - {field: forward_of.id, as: message, author: forward_of.author, type: forward}
      - {field: duet_of.id, as: message, author: duet_of.author, type: duet}
      # Where only the account is known:
      - {field: reply_to_account, type: reply}
      - {field: forward_of_account, type: forward}
      - {field: tagged, type: tag}
      - {field: coauthors, type: coauthor}
      - {field: posted_in, type: posted_in}
  - each: originals
    source: {field: id, as: message, author: author}
    target:
      - {field: mentions, type: mention}
      - {field: links, as: url, type: link}
  - each: expanded
    source: {field: short, as: url}
    target: {field: long, as: url, type: expands_to}
