"""What knows English and the habits of news: sentences, the story among them, days, and who says what."""
