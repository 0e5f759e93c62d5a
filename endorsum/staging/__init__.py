"""From files and the night before to stored events. Articles wait in a spool while their events are planned."""
