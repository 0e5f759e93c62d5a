<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
  <id>{{ id }}</id>
  <title type="text">{{ settings.title }}</title>
  <updated>{{ now.isoformat(timespec="seconds") }}</updated>
  <author><name>Endorsum</name></author>
  <link rel="alternate" type="text/html" href="index.html"/>
  <link rel="self" href="feed.xml"/>
  {% for id, card in entries %}
  <entry>
    <id>{{ id }}</id>
    <title type="text">{{ card.headline }}</title>
    <link rel="alternate" type="text/html" href="{{ card.page }}"/>
    <updated>{{ now.isoformat(timespec="seconds") }}</updated>
    <category term="{{ card.status }}"/>
    <summary type="text">{{ card.summary }}</summary>
  </entry>
  {% endfor %}
</feed>
