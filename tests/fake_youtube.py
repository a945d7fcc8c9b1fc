"""A YouTube on loopback: the Data API, feeds and oEmbed. Its errors are constructed from Google's documentation."""

from datetime import timedelta
from html import escape

from fake_telegram import DAY_ZERO
from loopback import Loopback

from layercrawl.demo import youtube

KEY = "AIzaInvented-0123456789"
FEED = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:yt="http://www.youtube.com/xml/schemas/2015"
 xmlns:media="http://search.yahoo.com/mrss/"><title>{0.title}</title>
 <author><uri>https://www.youtube.com/channel/{0.id}</uri></author>{1}</feed>"""
ENTRY = """<entry><yt:videoId>{0.id}</yt:videoId><title>{0.title}</title><published>{1}</published><media:group>
 <media:description>{2}</media:description><media:community><media:statistics views="{0.views}"/></media:community>
 </media:group></entry>"""


def channel_id(handle):
    return f"UC{handle:_<22}"


def key_of(handle):
    return f"youtube:{channel_id(handle)}"


def video_id(handle, number):
    return f"{handle[:7]:_<7}{number:04}"


def watch(handle, number):
    return f"https://youtu.be/{video_id(handle, number)}"


class FakeYouTube(Loopback):
    def __init__(self):
        super().__init__()
        self.channels = {}

    def channel(self, handle, *descriptions, featured=(), subscriptions=None, subscribers=100, **more):
        """Video N appears on day N of 2026."""
        videos = [
            youtube.Video(video_id(handle, number), DAY_ZERO + timedelta(days=number), f"Video {number}", text, number)
            for number, text in enumerate(descriptions, 1)
        ]
        channel = youtube.Channel(channel_id(handle), handle, handle.title(), subscribers, videos=videos, **more)
        channel.featured = [channel_id(other) for other in featured]
        channel.subscriptions = subscriptions and [channel_id(other) for other in subscriptions]
        self.channels[channel.id] = channel

    def layer(self, *, connector=None, **layer):
        settings = {"type": "youtube", "base_url": self.url, "api_key": KEY, "requests_per_second": 2000, "retries": 1}
        return {"connector": settings | (connector or {}), **layer}

    def config(self, seeds, *, top=None, **layer):
        return {"seeds": {"youtube": seeds}, "layers": {"youtube": self.layer(**layer)}, **(top or {})}

    def beside(self, config, **layer):
        return config | {"layers": config["layers"] | {"youtube": self.layer(**layer)}}

    def resources(self):
        return [call.path[-1] for call in self.calls]

    def answer(self, call):
        if call.path == ["feeds", "videos.xml"]:
            return self._feed(call.query)
        if call.path == ["oembed"]:
            for channel in self.channels.values():
                if any(call.query["url"].endswith(video.id) for video in channel.videos):
                    return 200, {
                        "author_name": channel.title,
                        "author_url": f"https://www.youtube.com/@{channel.handle}",
                    }
            return 404, "Not Found"
        if call.query.get("key") != KEY:
            return youtube.error(400, "keyInvalid")
        assert len(call.query.get("id", "").split(",")) <= 50
        return youtube.answer(self.channels, call.path[-1], call.query)

    def _feed(self, query):
        for channel in self.channels.values():
            if query in ({"channel_id": channel.id}, {"user": channel.username}):
                newest = channel.videos[:-16:-1]
                entries = (ENTRY.format(video, video.time.isoformat(), escape(video.description)) for video in newest)
                return 200, FEED.format(channel, "".join(entries))
        return 404, "Not Found"
