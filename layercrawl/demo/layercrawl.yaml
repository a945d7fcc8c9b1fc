# FICTION. Every channel, message and island here is invented, and no platform is contacted.
name: demo (fiction)
random_seed: 42

seeds:
  telegram:
    - 'Arnvik Harbour News (fiction)': fiction_arnvik_harbour_news
    - 'Brisa Harbour News (fiction)': https://t.me/fiction_brisa_harbour_news
    - '@fiction_corvel_harbour_news'

layers:
  telegram:
    connector: telegram_demo  # the Telegram connector, on an invented world; `layercrawl init` starts a real project
    filter:
      min_followers: 160
    sampler: snowball         # or {type: degree, k: 50}, or {type: forest_fire, p_burn: 0.5}
  youtube:                    # needs no seed: the videos that Telegram's channels link lead to its candidates
    connector: youtube_demo
