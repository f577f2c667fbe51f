package rtc

func keepSignals(string) (stop func()) { return func() {} }
