"""What is kept between runs for each team: its findings, events, waivers and digest deliveries."""
